# yaml-language-server: $schema=spec.schema.json
version: 2
name: demo
description: Two short papers with model-labelled reference rubrics, and five candidates each.
papers: {path: demo/papers}
candidates: {path: demo/candidates}
models:
  # So small a model writes poor rubrics. For a real one: writer: {model: gpt-5.4}
  writer: {model: HuggingFaceTB/SmolLM2-360M-Instruct, provider: local, context_tokens: 8192}
generate:
  models: [writer]
  settings: [direct, example, scaffold, skill, extract]
  example: {paper: momentum-restart}
  skill: {model: writer, paper: momentum-restart}
# A weak baseline that needs no key. For a real judge, name an entry of `models`.
judge: {model: similarity}
