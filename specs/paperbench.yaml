# yaml-language-server: $schema=spec.schema.json
# The study of Hong et al. (arXiv 2607.12835). First: rubrics download paperbench
# Then put candidates in data/candidates/<paper>/, try your keys with `rubrics check-model`,
# and price the run with `rubrics plan`.
version: 2
name: paperbench
description: Four ways to write a rubric, on two backbones, against PaperBench's expert rubrics.
papers: {path: ../data/paperbench/papers}
candidates: {path: ../data/candidates}

# A human checklist for each paper, such as rice.csv, becomes a row of its own:
# imports:
#   human: {path: ../data/checklists}

# The study wrote with Claude Sonnet and GPT-5.4, and judged with GPT-4o-mini. These succeed them.
# They need ANTHROPIC_API_KEY and OPENAI_API_KEY, and are counted at their list prices.
models:
  sonnet: {provider: anthropic, model: claude-sonnet-5-5, context_tokens: 200000}
  gpt: {model: gpt-6.2-sol, context_tokens: 200000}
  # The study's judge did not reason before it answered.
  grader: {model: gpt-6-luna, params: {reasoning_effort: none}, concurrency: 64}
generate:
  models: [sonnet, gpt]
  settings: [direct, example, scaffold, skill, extract]
  example: {paper: fre}
  skill: {model: sonnet, paper: sapg}
# As in the study: each criterion alone, once, on the ten most relevant files.
judge: {model: grader, evidence: files, grouped: false, more_evidence: false, repeats: 1}
metrics:
  # The study used Qwen/Qwen3-Embedding-8B, which needs a GPU. Thresholds do not carry over.
  embedding: sentence-transformers/all-MiniLM-L6-v2
  thresholds: [0.65, 0.7, 0.75]
# `plan` puts the writing at $9 to $375. Judging adds up to about $2 for a small candidate, and more
# as its files grow. This covers five candidates a paper at five times that.
budget_usd: 1500
