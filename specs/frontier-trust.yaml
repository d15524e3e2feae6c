# yaml-language-server: $schema=spec.schema.json
# The test of the trust figures in docs/study.md. The figure named beforehand is `rating`:
# on every paper it has to put the reference above `tenth`, `other-paper` and `generic`.
version: 2
name: frontier-trust
description: Whether mutation testing tells an expert's rubric from weaker ones.
papers:
  path: ../data/paperbench/papers
  only:
    - adaptive-pruning
    - sequential-neural-score-estimation
    - stochastic-interpolants
    - test-time-model-adaptation
candidates: {path: ../data/good}
imports:
  tenth: {path: ../data/weaker/tenth}
  other-paper: {path: ../data/weaker/other-paper}
  generic: {path: ../data/weaker/generic}
models:
  writer: {model: frontier, provider: files, exchange: ../exchange/writer, context_tokens: 200000}
  grader: {model: frontier, provider: files, exchange: ../exchange/trust, context_tokens: 100000}
generate: {models: [writer], settings: [direct, grounded]}
judge: {model: grader, code_only: true}
trust:
  candidate:
    adaptive-pruning: full
    sequential-neural-score-estimation: authors
    stochastic-interpolants: full
    test-time-model-adaptation: full
  kinds:
    - flip_sign
    - swap_order
    - drop_term
    - drop_mask
    - hollow_function
    - change_hyperparameter
    - rename_locals
  variants: 11
  rungs: 0
  exact: true
