-- Which kinds of reference criteria does each setting miss?
-- Recall within each kind, at the headline threshold. Each paper counts once.
WITH reference AS (
    SELECT experiment, paper, criterion_id, category
    FROM criteria JOIN rubrics USING (experiment, paper, rubric_id)
    WHERE origin = 'reference'
), by_paper AS (
    SELECT experiment, paper, setting, model, category, avg((label <> 'missed')::INT) AS recall
    FROM matches
    JOIN counted_rubrics USING (experiment, paper, rubric_id)
    JOIN reference USING (experiment, paper, criterion_id)
    WHERE side = 'reference'
    GROUP BY ALL
)
SELECT experiment, setting, model, category, count(*) AS n_papers, avg(recall) AS recall
FROM by_paper
GROUP BY ALL
ORDER BY ALL;
