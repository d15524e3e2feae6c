# yaml-language-server: $schema=spec.schema.json
# The demo on an OpenAI-compatible endpoint. Set OPENAI_API_KEY, or give each model a `base_url`.
version: 2
name: demo-endpoint
description: Two short papers with model-labelled reference rubrics, and five candidates each.
papers: {path: demo/papers}
candidates: {path: demo/candidates}
models:
  writer: {model: gpt-5.4}
  grader: {model: gpt-6-luna, concurrency: 32}
generate:
  models: [writer]
  settings: [direct, example, scaffold, skill, extract]
  example: {paper: momentum-restart}
  skill: {model: writer, paper: momentum-restart}
judge: {model: grader}
budget_usd: 5
