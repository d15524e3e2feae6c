# yaml-language-server: $schema=spec.schema.json
version: 2
name: demo
description: Two short papers with seven candidates each; a third supplies the example and the skill. The references are model-labelled.
papers: {path: demo/papers}
candidates: {path: demo/candidates}
# Poor on purpose: it asks for the method, and for no baseline, run or result.
imports: {method-alone: {path: demo/method-alone}}
models:
  # So small a model writes poor rubrics. For a real one: writer: {model: gpt-5.4}
  writer: {model: HuggingFaceTB/SmolLM2-360M-Instruct, provider: local, context_tokens: 8192}
generate:
  models: [writer]
  settings: [direct, example, scaffold, skill, extract]
  example: {paper: trimmed-mean}
  skill: {model: writer, paper: trimmed-mean}
# A weak baseline that needs no key. For a real judge, name an entry of `models`.
judge: {model: similarity}
