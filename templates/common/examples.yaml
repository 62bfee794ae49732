replan:
  - query: Tell me about the Danube.
    passage: It flows into the Black Sea.
    claim: It flows into the Black Sea.
    value: the Black Sea
    reply: What does the Danube flow into?
  - query: Name some novels by Jane Austen
    passage: Emma, Middlemarch
    claim: Middlemarch
    value: ""
    reply: Who wrote Middlemarch?
  - query: Tell me a bio of Fridtjof Nansen.
    passage: In 1922 he won the Nobel Peace Prize.
    claim: In 1922 he won the Nobel Peace Prize.
    value: "1922"
    reply: In what year did Fridtjof Nansen win the Nobel Peace Prize?
  - query: ""
    passage: Frida Kahlo was a Mexican painter.
    claim: Frida Kahlo was a Mexican painter.
    value: Mexican
    reply: What was Frida Kahlo's nationality?
