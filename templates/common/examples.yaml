replan:
  - query: Tell me about the Danube.
    context: ""
    claim: It flows into the Black Sea.
    value: Black Sea
    reply: What does the Danube flow into?
  - query: Name some novels by Jane Austen
    context: ""
    claim: Middlemarch
    value: ""
    reply: Who wrote Middlemarch?
  - query: Tell me a bio of Fridtjof Nansen.
    context: ""
    claim: In 1922 he won the Nobel Peace Prize.
    value: Nobel Peace Prize
    reply: What did Fridtjof Nansen win in 1922?
  - query: ""
    context: Frida Kahlo was a painter.
    claim: She was born in Coyoacán in 1907.
    value: "1907"
    reply: In what year was Frida Kahlo born?

claims:
  - context: ""
    sentence: Snakes have no eyelids.
    reply: "Claim: Snakes have no eyelids. | no | What kind of eyelids do snakes have?"
  - {context: "When were the 2019 trains?", sentence: I could not find a 2019 timetable., reply: Chat}
  - context: Who was Frida Kahlo?
    sentence: She was born in Lima and sued Rivera in 1929.
    reply: |
      Claim: Frida Kahlo was born in Lima. | Lima | Where was Frida Kahlo born?
      Claim: Frida Kahlo sued Rivera in 1929. | sued Rivera | What did Frida Kahlo do in 1929?
  - {context: "", sentence: "Water it gently, and be patient.", reply: Advice}
  - context: ""
    sentence: Always heat eggs to 71 °C.
    reply: "Claim: Always heat eggs to 71 °C. | 71 °C | How hot should eggs be heated?"
  - {context: "Jazz or folk?", sentence: I think jazz is more fun., reply: Opinion}
  - context: ""
    sentence: Tin is denser than lead.
    reply: "Claim: Tin is denser than lead. | Tin | Which is denser, tin or lead?"
  - {context: Write a rhyme., sentence: The owl drank tea., reply: Fiction}
  - {context: "", sentence: Next steps, reply: Title}
  - context: ""
    sentence: Basel liegt am Main.
    reply: "Claim: Basel liegt am Main. | Main | An welchem Fluss liegt Basel?"

split:
  - context: Who was Fridtjof Nansen?
    sentence: Nansen (1861-1935) was a Danish explorer and diplomat, best known for crossing Greenland on skis.
    reply: |
      Claim: Fridtjof Nansen was born in 1861. | 1861 | When was Fridtjof Nansen born?
      Claim: Fridtjof Nansen died in 1935. | 1935 | When did Fridtjof Nansen die?
      Claim: Fridtjof Nansen was Danish. | Danish | What nationality was Fridtjof Nansen?
      Claim: Fridtjof Nansen was an explorer and diplomat. | explorer and diplomat | What were Fridtjof Nansen's occupations?
      Claim: Fridtjof Nansen is best known for crossing Greenland on skis. | crossing Greenland on skis | What is Fridtjof Nansen best known for?
  - context: ""
    sentence: If you would like more detail on any of these points, just ask, and I will gladly try to help.
    reply: Chat
  - context: ""
    sentence: The Danube, which rises in Spain, does not freeze because its water is salty.
    reply: |
      Claim: The Danube rises in Spain. | Spain | Where does the Danube rise?
      Claim: The Danube does not freeze. | not | How often does the Danube freeze?
      Claim: The Danube's water is salty. | salty | What kind of water does the Danube have?

recall:
  - {question: "Where was Tom Jones born?", reply: "Tom Jones was born in Treforest, Wales."}
  - question: When did Nansen steal the Nobel Prize?
    reply: Nansen did not steal the Nobel Prize, he won it in 1922.

explain:
  - question: What is bronze?
    reply: Bronze is a hard, brown alloy of copper and tin. It is used for statues and bells.
  - question: Why did Peru invade Norway?
    reply: Peru never invaded Norway. Germany did, in 1940.

judge:
  - {source: Ida kept goal until 1998., statement: Ida was a goalkeeper., reply: "True"}
  - {source: Ana beat Tom., statement: Tom beat Ana., reply: "False"}
  - {source: Ana is a poet., statement: Ana is a Chilean poet., reply: Unknown}

mend:
  - source: Coyoacán, a district of Mexico City, is Kahlo's birthplace.
    sentence: She was born in Lima in 1907.
    wrong: Kahlo was born in Lima.
    reply: She was born in Coyoacán in 1907.
  - source: "Lockers: 8 euros, payable in cash only."
    sentence: You pay 5 euros for a locker, and cash is needed.
    wrong: You pay 5 euros for a locker.
    reply: You pay 8 euros for a locker, and cash is needed.
  - source: ""
    sentence: He was a judge, poet and sailor.
    wrong: Verne was a judge.
    reply: He was a poet and sailor.
