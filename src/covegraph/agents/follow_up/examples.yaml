standalone:
  - query: |-
      User: Who wrote Middlemarch?
      Assistant: George Eliot wrote it.
      User: and when was she born?
    reply: When was George Eliot born?
  - query: |-
      User: How long is the Danube?
      Assistant: About 2,850 km.
      User: Name some operas by Verdi.
    reply: Name some operas by Verdi.
  - query: |-
      User: What is the capital of Peru?
      Assistant: Lima.
      User: What about Kenya?
    reply: What is the capital of Kenya?
  - query: |-
      User: Who was Fridtjof Nansen?
      Assistant: A Norwegian explorer. He led the Fram expedition.
      User: Tell me more about that trip.
    reply: Tell me about Fridtjof Nansen's Fram expedition.
