# yaml-language-server: $schema=spec.schema.json
# The demo on an OpenAI-compatible endpoint. Set OPENAI_API_KEY, or give each model a `base_url`.
version: 2
name: demo-endpoint
description: Two short papers with seven candidates each; a third supplies the example and the skill. The references are model-labelled.
papers: {path: demo/papers}
candidates: {path: demo/candidates}
# Poor on purpose: it asks for the method, and for no baseline, run or result.
imports: {method-alone: {path: demo/method-alone}}
models:
  writer: {model: gpt-5.4}
  grader: {model: gpt-6-luna, concurrency: 32}
generate:
  models: [writer]
  settings: [direct, example, scaffold, skill, extract]
  example: {paper: trimmed-mean}
  skill: {model: writer, paper: trimmed-mean}
judge: {model: grader}
budget_usd: 5
