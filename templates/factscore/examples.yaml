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
