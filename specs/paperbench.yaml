# yaml-language-server: $schema=spec.schema.json
# The study of Hong et al. (arXiv 2607.12835). First: rubrics download paperbench
# Then put candidates in data/candidates/<paper>/, and price the run with `rubrics plan`.
version: 1
name: paperbench
description: Four ways to write a rubric, on two backbones, against PaperBench's expert rubrics.
papers: {path: ../data/paperbench/papers}
candidates: {path: ../data/candidates}

# A human checklist for each paper, such as rice.csv, becomes a row of its own:
# imports:
#   human: {path: ../data/checklists}

models:
  # Put in your own prices, in dollars per million tokens.
  sonnet:
    model: claude-sonnet-4-5
    base_url: https://api.anthropic.com/v1/
    api_key_env: ANTHROPIC_API_KEY
    context_tokens: 200000
    price: {input: 3, output: 15}
  gpt: {model: gpt-5.4, context_tokens: 200000, price: {input: 2.5, output: 15}}
  grader: {model: gpt-4o-mini, price: {input: 0.15, output: 0.6}, concurrency: 64}
generate:
  models: [sonnet, gpt]
  settings: [direct, example, scaffold, skill, extract]
  example: {paper: fre}
  skill: {model: sonnet, paper: sapg}
judge: {model: grader, evidence: files}
metrics:
  # The study used Qwen/Qwen3-Embedding-8B, which needs a GPU. Thresholds do not carry over.
  embedding: sentence-transformers/all-MiniLM-L6-v2
  thresholds: [0.65, 0.7, 0.75]
budget_usd: 50
