draft:
  - query: Tell me a bio of Fridtjof Nansen.
    reply: >-
      Fridtjof Nansen was a Norwegian explorer and diplomat. He was born near Oslo in 1861.
      He led the first crossing of Greenland in 1888. In 1922 he won the Nobel Peace Prize.
  - query: Why does ice float?
    reply: >-
      Ice floats because it is less dense than liquid water. When water freezes, hydrogen bonds
      hold its molecules in an open lattice.
  - query: Tell me about the Danube.
    reply: >-
      The Danube is the second-longest river in Europe. It rises in the Black Forest and flows
      into the Black Sea. Vienna, Budapest and Belgrade lie on its banks.
  - {query: "Have a nice evening!", reply: "Thank you, and you too!"}
  - {query: "¿Qué río pasa por Viena?", reply: El Danubio pasa por Viena.}

# The same passages run through the paper's steps. Nansen's year and the sea are wrong on purpose.
plan:
  - &nansen
    query: Tell me a bio of Fridtjof Nansen.
    passage: He won the Nobel Peace Prize in 1930.
    reply: |
      Nansen won the Nobel Peace Prize, Which prize did Fridtjof Nansen win?
      Nansen won it in 1930, When did Fridtjof Nansen win the Nobel Prize?
  - &ice
    query: Why does ice float?
    passage: Ice is less dense than liquid water.
    reply: Ice is less dense than liquid water, How does the density of ice compare with that of water?
  - &thanks
    query: Thanks for your help!
    passage: You are welcome, and good luck.
    reply: None
  - &danube
    query: Tell me about the Danube.
    passage: It flows into the Baltic Sea.
    reply: The Danube flows into the Baltic Sea, Which sea does the Danube flow into?

plan_yes_no:
  - <<: *nansen
    reply: |
      Nansen won the Nobel Peace Prize, Did Fridtjof Nansen win the Nobel Peace Prize?
      Nansen won it in 1930, Did Fridtjof Nansen win the Nobel Prize in 1930?
  - <<: *ice
    reply: Ice is less dense than liquid water, Is ice less dense than liquid water?
  - *thanks
  - <<: *danube
    reply: The Danube flows into the Baltic Sea, Does the Danube flow into the Baltic Sea?

answer:
  - {question: "When did Fridtjof Nansen win the Nobel Prize?", reply: In 1922.}
  - {question: "How does the density of ice compare with that of water?", reply: Ice is less dense.}
  - {question: "Which sea does the Danube flow into?", reply: The Black Sea.}

answer_all:
  - question: ["Which prize did Fridtjof Nansen win?", "When did Fridtjof Nansen win the Nobel Prize?"]
    reply: |
      1. The Nobel Peace Prize.
      2. In 1922.
  - question: ["How does the density of ice compare with that of water?"]
    reply: 1. Ice is less dense.
  - question: ["Where does the Danube rise?", "Which sea does the Danube flow into?"]
    reply: |
      1. In the Black Forest.
      2. The Black Sea.

joint_open:
  - <<: *nansen
    reply: |
      Nansen won the Nobel Peace Prize, Which prize did Fridtjof Nansen win? The Nobel Peace Prize.
      Nansen won it in 1930, When did Fridtjof Nansen win the Nobel Prize? In 1922.
  - <<: *ice
    reply: Ice is less dense than liquid water, How does the density of ice compare with that of water? Ice is less dense.
  - *thanks
  - <<: *danube
    reply: The Danube flows into the Baltic Sea, Which sea does the Danube flow into? The Black Sea.

joint_yes_no:
  - <<: *nansen
    reply: |
      Nansen won the Nobel Peace Prize, Did Fridtjof Nansen win the Nobel Peace Prize? Yes.
      Nansen won it in 1930, Did Fridtjof Nansen win the Nobel Prize in 1930? No, in 1922.
  - <<: *ice
    reply: Ice is less dense than liquid water, Is ice less dense than liquid water? Yes.
  - *thanks
  - <<: *danube
    reply: The Danube flows into the Baltic Sea, Does the Danube flow into the Baltic Sea? No, the Black Sea.

revise:
  - <<: *nansen
    answers:
      - {question: "Which prize did Fridtjof Nansen win?", answer: The Nobel Peace Prize.}
      - {question: "When did Fridtjof Nansen win the Nobel Prize?", answer: In 1922.}
    reply: He won the Nobel Peace Prize in 1922.
  - <<: *ice
    answers:
      - {question: "How does the density of ice compare with that of water?", answer: Ice is less dense.}
    reply: Ice is less dense than liquid water.
  - <<: *danube
    answers:
      - {question: "Which sea does the Danube flow into?", answer: The Black Sea.}
    reply: It flows into the Black Sea.

crosscheck:
  - claim: The Danube flows into the Baltic Sea
    question: Which sea does the Danube flow into?
    answer: The Black Sea.
    reply: INCONSISTENT.
  - claim: Ice is less dense than liquid water
    question: How does the density of ice compare with that of water?
    answer: Ice is less dense.
    reply: CONSISTENT. Ice is less dense than liquid water
  - claim: Nansen won the Nobel Peace Prize in 1930
    question: Which prize did Fridtjof Nansen win?
    answer: The Nobel Peace Prize, in 1922.
    reply: PARTIALLY CONSISTENT. Nansen won the Nobel Peace Prize

rewrite:
  - <<: *nansen
    facts: [{fact: Nansen won the Nobel Peace Prize}]
    reply: He won the Nobel Peace Prize.
  - <<: *ice
    facts: [{fact: Ice is less dense than liquid water}]
    reply: Ice is less dense than liquid water.
  - passage: It rises in the Black Forest, passes Prague and flows into the Black Sea.
    facts: [{fact: The Danube rises in the Black Forest}, {fact: The Danube flows into the Black Sea}]
    reply: It rises in the Black Forest and flows into the Black Sea.
