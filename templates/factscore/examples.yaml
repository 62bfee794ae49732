facts:
  - passage: Ida Brandt (1871–1950) was a Danish painter and teacher.
    reply: |
      Ida Brandt was born in 1871.
      Ida Brandt died in 1950.
      Ida Brandt was Danish.
      Ida Brandt was a painter.
      Ida Brandt was a teacher.
  - passage: He retired in 1998.
    reply: He retired in 1998.
  - passage: After studying law in Lyon, she won two national chess titles.
    reply: |
      She studied law.
      She studied in Lyon.
      She won two national chess titles.
judge:
  - evidence: [{text: Ida Brandt was a painter from Aarhus. She taught until 1930.}]
    claim: She was born in Odense.
    reply: "False"
  - evidence: [{text: Tom Okoro kept goal for Leeds until he retired in 1998.}]
    claim: He was a goalkeeper.
    reply: "True"
  - evidence: [{text: Ana Ruiz is a Chilean poet who lives in Lima.}]
    claim: She won a national prize.
    reply: "False"
