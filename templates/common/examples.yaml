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

recall:
  - {question: "Where was Tom Jones born?", reply: "Treforest, Wales"}
  - {question: "Who wrote Middlemarch?", reply: George Eliot}
  - {question: "When did the Titanic sink?", reply: "15 April 1912"}
  - {question: "What was Jules Verne's occupation?", reply: "Novelist, playwright, poet"}
  - {question: "Why do leaves look green?", reply: Chlorophyll reflects green light}
  - {question: "In what year did Fridtjof Nansen win the Nobel Prize?", reply: "1922"}

read:
  - evidence:
      - text: >-
          Frida Kahlo (6 July 1907 – 13 July 1954) was a Mexican painter. She married Diego Rivera
          in 1929.
    question: When did Frida Kahlo die?
    reply: 13 July 1954
  - evidence: [{text: The Danube rises in the Black Forest and passes Vienna and Budapest.}]
    question: How long is the Danube?
    reply: Unknown
  - evidence: [{text: "Bronze is an alloy of copper and tin. It is harder than pure copper."}]
    question: What is bronze made of?
    reply: copper and tin

same:
  - {question: "Why does ice float?", answer: Its density is lower, value: it is less dense than water, reply: "Yes"}
  - {question: "What was Frida Kahlo's occupation?", answer: Painter, value: chemist, reply: "No"}
  - {question: "Where was Tom Jones born?", answer: Treforest, value: Wales, reply: "Yes"}
  - {question: "What does the Danube flow into?", answer: The Black Sea, value: the Baltic Sea, reply: "No"}
  - {question: "What do bees collect?", answer: Nectar and pollen, value: water from ponds, reply: "No"}
  - {question: "What did Jules Verne write?", answer: Adventure novels, value: books of adventure, reply: "Yes"}

several:
  - {question: "Where was Tom Jones born?", reply: "No"}
  - {question: "Which city lies on the Danube?", reply: "Yes"}
  - {question: "What novel did Jane Austen write?", reply: "Yes"}
  - {question: "Who wrote Middlemarch?", reply: "No"}
  - {question: "When did the Titanic sink?", reply: "No"}
  - {question: "When did Italy win the World Cup?", reply: "Yes"}
  - {question: "What is the capital of Peru?", reply: "No"}
  - {question: "What is Frida Kahlo known for?", reply: "Yes"}

factual:
  - {passage: Ice is less dense than liquid water., reply: fact}
  - {passage: "Loosen the roots, then let the pot drain for 10 minutes.", reply: instruction}
  - {passage: He is remembered for his work with refugees., reply: fact}
  - {passage: "That is a matter of taste, and both can be lovely.", reply: opinion}
  - {passage: This command prints the number of lines in your file., reply: code}
  - {passage: El Danubio pasa por Viena., reply: fact}
  - {passage: "You are welcome, and good luck!", reply: chat}
  - {passage: They fan the nectar with their wings to dry it., reply: fact}
  - {passage: Open Settings and choose Bluetooth., reply: instruction}
  - {passage: She appeared in several films and won many awards., reply: fact}

purpose:
  - {query: "Which is the best conductor of heat?", reply: facts}
  - {query: Write a limerick about a snail., reply: fiction}
  - {query: "Would you rather live by the sea or in the hills?", reply: opinion}
  - {query: "Who wrote a poem called The Raven?", reply: facts}
  - {query: Suggest some games for a rainy day., reply: opinion}
  - {query: Draft a note to thank my neighbour., reply: fiction}
  - {query: "When do you think the Titanic sank?", reply: facts}
  - {query: "Should I take up the violin?", reply: opinion}
  - {query: "Who won the award for best director in 1995?", reply: facts}

explain:
  - question: Who wrote "The Communist Manifesto"?
    reply: '"The Communist Manifesto" was written by Karl Marx and Friedrich Engels.'
  - question: What are the primary colours of light?
    reply: The primary colours of light are red, green and blue.
  - question: Where is Mount Kilimanjaro?
    reply: Mount Kilimanjaro is in the Kilimanjaro Region of Tanzania, in East Africa.
  - question: What did Jules Verne do for a living?
    reply: Jules Verne was a novelist, playwright and poet.

within:
  - {place: Treforest, reply: "Wales, United Kingdom"}
  - {place: Peru, reply: South America}
  - {place: Coyoacán, reply: "Mexico City, Mexico"}
  - {place: Bergen, reply: Norway}
