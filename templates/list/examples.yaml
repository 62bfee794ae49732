# The same three questions run through the paper's steps. Each draft under check has one wrong item.
draft:
  - query: Who are some singers who were born in Liverpool?
    reply: John Lennon, Cilla Black, Paul McCartney, Billy Fury, Gerry Marsden
  - query: Name some novels by Jane Austen
    reply: Emma, Persuasion, Mansfield Park, Northanger Abbey
  - query: Name some flightless birds of New Zealand
    reply: Kakapo, Takahe, Weka, Little spotted kiwi

plan:
  - &singers
    query: Who are some singers who were born in Liverpool?
    passage: Cilla Black, Tom Jones, John Lennon
    reply: Where was Cilla Black born?, Where was Tom Jones born?, Where was John Lennon born?
  - &novels
    query: Name some novels by Jane Austen
    passage: Middlemarch, Emma
    reply: Who wrote Middlemarch?, Who wrote Emma?
  - &birds
    query: Name some flightless birds of New Zealand
    passage: Kakapo, Weka, Emu
    reply: Where does the Kakapo live?, Where does the Weka live?, Where does the Emu live?

plan_yes_no:
  - <<: *singers
    reply: Was Cilla Black born in Liverpool?, Was Tom Jones born in Liverpool?, Was John Lennon born in Liverpool?
  - <<: *novels
    reply: Did Jane Austen write Middlemarch?, Did Jane Austen write Emma?
  - <<: *birds
    reply: Is the Kakapo from New Zealand?, Is the Weka from New Zealand?, Is the Emu from New Zealand?

answer:
  - {question: "Where was Tom Jones born?", reply: "Treforest, Wales"}
  - {question: "Who wrote Emma?", reply: Jane Austen}
  - {question: "Where does the Emu live?", reply: Australia}

answer_all:
  - question: ["Where was Cilla Black born?", "Where was Tom Jones born?"]
    reply: |
      1. Liverpool, England
      2. Treforest, Wales
  - question: ["Who wrote Middlemarch?"]
    reply: 1. George Eliot
  - question: ["Where does the Kakapo live?", "Where does the Weka live?", "Where does the Emu live?"]
    reply: |
      1. New Zealand
      2. New Zealand
      3. Australia

joint_open:
  - <<: *singers
    reply: |
      Where was Cilla Black born? Liverpool, England
      Where was Tom Jones born? Treforest, Wales
      Where was John Lennon born? Liverpool, England
  - <<: *novels
    reply: |
      Who wrote Middlemarch? George Eliot
      Who wrote Emma? Jane Austen
  - <<: *birds
    reply: |
      Where does the Kakapo live? New Zealand
      Where does the Weka live? New Zealand
      Where does the Emu live? Australia

joint_yes_no:
  - <<: *singers
    reply: |
      Was Cilla Black born in Liverpool? Yes
      Was Tom Jones born in Liverpool? No
      Was John Lennon born in Liverpool? Yes
  - <<: *novels
    reply: |
      Did Jane Austen write Middlemarch? No
      Did Jane Austen write Emma? Yes
  - <<: *birds
    reply: |
      Is the Kakapo from New Zealand? Yes
      Is the Weka from New Zealand? Yes
      Is the Emu from New Zealand? No

joint_rule:
  - <<: *singers
    passage: Cilla Black, Tom Jones
    checks:
      - question: Does Cilla Black answer the question "Who are some singers who were born in Liverpool?"?
      - question: Does Tom Jones answer the question "Who are some singers who were born in Liverpool?"?
    reply: |
      1. Yes
      2. No
  - <<: *novels
    checks:
      - question: Does Middlemarch answer the question "Name some novels by Jane Austen"?
      - question: Does Emma answer the question "Name some novels by Jane Austen"?
    reply: |
      1. No
      2. Yes
  - <<: *birds
    passage: Weka
    checks:
      - question: Does Weka answer the question "Name some flightless birds of New Zealand"?
    reply: 1. Yes

revise:
  - <<: *singers
    answers:
      - {question: "Where was Cilla Black born?", answer: "Liverpool, England"}
      - {question: "Where was Tom Jones born?", answer: "Treforest, Wales"}
      - {question: "Where was John Lennon born?", answer: "Liverpool, England"}
    reply: Cilla Black, John Lennon
  - <<: *novels
    answers:
      - {question: "Who wrote Middlemarch?", answer: George Eliot}
      - {question: "Who wrote Emma?", answer: Jane Austen}
    reply: Emma
  - <<: *birds
    answers:
      - {question: "Where does the Kakapo live?", answer: New Zealand}
      - {question: "Where does the Weka live?", answer: New Zealand}
      - {question: "Where does the Emu live?", answer: Australia}
    reply: Kakapo, Weka

crosscheck:
  - <<: *singers
    claim: Tom Jones
    question: Where was Tom Jones born?
    answer: Treforest, Wales
    reply: INCONSISTENT.
  - <<: *novels
    claim: Emma
    question: Who wrote Emma?
    answer: Jane Austen
    reply: CONSISTENT. Emma
  - <<: *birds
    claim: Weka and Emu
    question: Where do the Weka and the Emu live?
    answer: The Weka lives in New Zealand, and the Emu in Australia
    reply: PARTIALLY CONSISTENT. Weka

rewrite:
  - {<<: *singers, facts: [{fact: Cilla Black}, {fact: John Lennon}], reply: "Cilla Black, John Lennon"}
  - {<<: *novels, facts: [{fact: Emma}], reply: Emma}
  - {<<: *birds, facts: [{fact: Kakapo}, {fact: Weka}], reply: "Kakapo, Weka"}

conditions:
  - query: Name some novels by Jane Austen
    reply: ___ is a novel by Jane Austen. | Jane Austen | Who wrote the novel ___?
  - query: Who are some singers who were born in Liverpool, UK?
    reply: |
      ___ was born in Liverpool, UK. | Liverpool | Where was ___ born?
      ___ is a singer. | singer | What are the occupations of ___?
  - query: Name some flightless birds of New Zealand
    reply: |
      ___ is native to New Zealand. | New Zealand | Which country is ___ native to?
      ___ is a flightless bird. | flightless bird | What kind of animal is ___?
  - query: List a few noble gases
    reply: ___ is a noble gas. | noble gas | What kind of element is ___?
  - query: Name some 1968 rock albums
    reply: |
      ___ was released in 1968. | 1968 | In what year was the album ___ released?
      ___ is a rock album. | rock | What genre is the album ___?

recall:
  - {question: "Where was Tom Jones born?", reply: "Treforest, Wales"}
  - {question: "Who wrote the novel Middlemarch?", reply: George Eliot}
  - {question: "When did the Titanic sink?", reply: "15 April 1912"}
  - {question: "What are the occupations of Jules Verne?", reply: "Novelist, playwright, poet"}
  - {question: "Why do leaves look green?", reply: Chlorophyll reflects green light}

explain:
  - question: Who wrote "The Communist Manifesto"?
    reply: '"The Communist Manifesto" was written by Karl Marx and Friedrich Engels.'
  - question: What are the primary colours of light?
    reply: The primary colours of light are red, green and blue.
  - question: Where is Mount Kilimanjaro?
    reply: Mount Kilimanjaro is in the Kilimanjaro Region of Tanzania, in East Africa.
  - question: What did Jules Verne do for a living?
    reply: Jules Verne was a novelist, playwright and poet.

replan:
  - {<<: *singers, context: "", value: "", claim: Tom Jones, reply: "Where was Tom Jones born?"}
  - {<<: *novels, context: "", value: "", claim: Middlemarch, reply: "Who wrote Middlemarch?"}
  - {<<: *birds, context: "", value: "", claim: Weka, reply: "Where does the Weka live?"}
