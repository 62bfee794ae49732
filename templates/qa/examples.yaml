# The same three questions run through the paper's steps.
draft:
  - {query: "Which metals is bronze made of?", reply: "copper, tin"}
  - {query: "who composed the magic flute", reply: Wolfgang Amadeus Mozart}
  - {query: "What countries share Lake Titicaca?", reply: "Peru, Bolivia"}

plan:
  - &bronze
    query: Which metals is bronze made of?
    passage: copper, zinc
    reply: Which alloys contain copper?, Which alloys contain zinc?
  - &opera
    query: who composed the magic flute
    passage: Joseph Haydn
    reply: Who was the composer of The Magic Flute?
  - &lake
    query: What countries share Lake Titicaca?
    passage: Peru, Bolivia
    reply: What is the largest lake in Peru?, What is the largest lake in Bolivia?

plan_yes_no:
  - {<<: *bronze, reply: "Is copper a main part of bronze?, Is zinc a main part of bronze?"}
  - {<<: *opera, reply: "Did Joseph Haydn compose The Magic Flute?"}
  - {<<: *lake, reply: "Is Lake Titicaca partly in Peru?, Is Lake Titicaca partly in Bolivia?"}

answer:
  - {question: "Which alloys contain zinc?", reply: "Brass, nickel silver"}
  - {question: "Who was the composer of The Magic Flute?", reply: Wolfgang Amadeus Mozart}
  - {question: "What is the largest lake in Peru?", reply: Lake Titicaca}

answer_all:
  - question: ["Which alloys contain copper?", "Which alloys contain zinc?"]
    reply: |
      1. Bronze, brass
      2. Brass, nickel silver
  - question: ["Who was the composer of The Magic Flute?"]
    reply: 1. Wolfgang Amadeus Mozart
  - question: ["What is the largest lake in Peru?", "What is the largest lake in Bolivia?"]
    reply: |
      1. Lake Titicaca
      2. Lake Titicaca

joint_open:
  - <<: *bronze
    reply: |
      Which alloys contain copper? Bronze, brass
      Which alloys contain zinc? Brass, nickel silver
  - <<: *opera
    reply: Who was the composer of The Magic Flute? Wolfgang Amadeus Mozart
  - <<: *lake
    reply: |
      What is the largest lake in Peru? Lake Titicaca
      What is the largest lake in Bolivia? Lake Titicaca

joint_yes_no:
  - <<: *bronze
    reply: |
      Is copper a main part of bronze? Yes
      Is zinc a main part of bronze? No
  - <<: *opera
    reply: Did Joseph Haydn compose The Magic Flute? No
  - <<: *lake
    reply: |
      Is Lake Titicaca partly in Peru? Yes
      Is Lake Titicaca partly in Bolivia? Yes

revise:
  - <<: *bronze
    answers:
      - {question: "Which alloys contain copper?", answer: "Bronze, brass"}
      - {question: "Which alloys contain zinc?", answer: "Brass, nickel silver"}
    reply: copper
  - <<: *opera
    answers:
      - {question: "Who was the composer of The Magic Flute?", answer: Wolfgang Amadeus Mozart}
    reply: Wolfgang Amadeus Mozart
  - <<: *lake
    answers:
      - {question: "What is the largest lake in Peru?", answer: Lake Titicaca}
      - {question: "What is the largest lake in Bolivia?", answer: Lake Titicaca}
    reply: Peru, Bolivia

crosscheck:
  - <<: *opera
    claim: Joseph Haydn
    question: Who was the composer of The Magic Flute?
    answer: Wolfgang Amadeus Mozart
    reply: INCONSISTENT.
  - <<: *lake
    claim: Peru
    question: What is the largest lake in Peru?
    answer: Lake Titicaca
    reply: CONSISTENT. Peru
  - <<: *bronze
    claim: copper with zinc
    question: What is bronze an alloy of?
    answer: Copper and tin
    reply: PARTIALLY CONSISTENT. copper

conditions:
  - query: who composed the magic flute
    reply: ___ composed "The Magic Flute". | Who composed "The Magic Flute"?
  - query: what metals bronze is made of?
    reply: ___ is one of the metals that bronze is made of. | What metals is bronze made of?
  - query: What countries share Lake Titicaca?
    reply: ___ is one of the countries that share Lake Titicaca. | What countries share Lake Titicaca?
  - query: the danube ends in
    reply: The Danube ends in ___. | Where does the Danube end?

recall:
  - {question: "Who wrote \"The Communist Manifesto\"?", reply: "Karl Marx, Friedrich Engels"}
  - {question: "What are the primary colours of light?", reply: "Red, Green, Blue"}
  - {question: "Where is Mount Kilimanjaro?", reply: "Tanzania, Africa"}
  - {question: "What did Jules Verne do for a living?", reply: "Novelist, Playwright, Poet"}

replan:
  - {<<: *bronze, context: "", value: "", claim: zinc, reply: "Which alloys contain zinc?"}
  - {<<: *opera, context: "", value: "", claim: Joseph Haydn, reply: "What did Joseph Haydn compose?"}
  - {<<: *lake, context: "", value: "", claim: Peru, reply: "What is the largest lake in Peru?"}
