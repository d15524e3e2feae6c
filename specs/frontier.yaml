# yaml-language-server: $schema=spec.schema.json
# The study of docs/study.md, which says where the candidates come from and how to answer it.
version: 2
name: frontier
description: Six ways to write a rubric, against PaperBench's expert rubrics on five papers.
papers:
  path: ../data/paperbench/papers
  only:
    - adaptive-pruning
    - sequential-neural-score-estimation
    - stay-on-topic-with-classifier-free-guidance
    - stochastic-interpolants
    - test-time-model-adaptation
candidates: {path: ../data/candidates}
# One model in four roles. Each has its own folder, so that no context need answer for two.
models:
  writer: {model: frontier, provider: files, exchange: ../exchange/writer, context_tokens: 200000}
  reader: {model: frontier, provider: files, exchange: ../exchange/reader, context_tokens: 200000}
  grader: {model: frontier, provider: files, exchange: ../exchange/grader, context_tokens: 100000}
  second:
    model: frontier
    revision: second
    provider: files
    exchange: ../exchange/second
    context_tokens: 100000
generate:
  models: [writer]
  settings: [direct, example, scaffold, skill, grounded, extract]
  example: {paper: fre}
  skill: {model: writer, paper: sapg}
judge: {model: grader, only: [reference, direct, skill, grounded, extract]}
judges:
  again: {model: second, only: [reference]}
metrics: {model: reader}
