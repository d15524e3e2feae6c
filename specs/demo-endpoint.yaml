# yaml-language-server: $schema=spec.schema.json
# The demo on an OpenAI-compatible endpoint. Set OPENAI_API_KEY, or give each model a `base_url`.
version: 1
name: demo-endpoint
description: Two short papers with model-labelled reference rubrics, and five candidates each.
papers: {path: demo/papers}
candidates: {path: demo/candidates}
models:
  # Put in your own prices, in dollars per million tokens.
  writer: {model: gpt-5.4, price: {input: 2.5, output: 15}}
  grader: {model: gpt-6-luna, price: {input: 0.15, output: 0.6}, concurrency: 32}
generate:
  models: [writer]
  settings: [direct, example, scaffold, skill, extract]
  example: {paper: momentum-restart}
  skill: {model: writer, paper: momentum-restart}
judge: {model: grader}
budget_usd: 5
