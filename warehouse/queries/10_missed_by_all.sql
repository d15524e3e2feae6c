-- What do the references ask for that no generated rubric does? The heaviest five a paper.
WITH missed AS (
    SELECT experiment, paper, criterion_id, count(*) AS n_rubrics, max(similarity) AS nearest
    FROM matches JOIN counted_rubrics USING (experiment, paper, rubric_id)
    WHERE side = 'reference' AND origin = 'generated'
    GROUP BY ALL
    HAVING bool_and(label = 'missed')
)
SELECT experiment, paper, category, share, n_rubrics, nearest, text
FROM missed
JOIN criteria USING (experiment, paper, criterion_id)
JOIN rubrics USING (experiment, paper, rubric_id)
WHERE origin = 'reference'
QUALIFY row_number() OVER (PARTITION BY experiment, paper ORDER BY abs(share) DESC, position) <= 5
ORDER BY experiment, paper, abs(share) DESC, position;
