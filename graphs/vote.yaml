description: Like factored, with each blind answer the majority of several samples.
extends: factored
settings:
  votes: 3
  temperature: 0.7
nodes:
  checked:
    nodes:
      answers:
        nodes:
          samples:
            kind: map
            over: range(settings.votes)
            sees: [question, item]
            nodes:
              vote: {kind: generate, template: answer.j2, temperature: "${temperature}", sample: item}
          # With no majority there is no answer, and the claim is unverified.
          answer: {after: samples, kind: set, value: "samples | map(attribute='vote') | majority"}
