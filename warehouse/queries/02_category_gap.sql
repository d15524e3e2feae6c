-- Which kind of criterion does a setting over- or under-weight?
-- Its share of the weight minus the reference's, paper by paper, then averaged.
WITH by_rubric AS (
    SELECT experiment, rubric_id, kind,
        sum(if(category = kind, abs(share), 0)) / sum(abs(share)) AS share
    FROM criteria, (VALUES ('Code Development'), ('Code Execution'), ('Result Analysis')) v(kind)
    GROUP BY ALL
), by_paper AS (
    SELECT experiment, paper, setting, model, origin, kind, avg(share) AS share
    FROM by_rubric JOIN counted_rubrics USING (experiment, rubric_id)
    GROUP BY ALL
)
SELECT experiment, s.setting, s.model, kind AS category, count(*) AS n_papers,
    avg(s.share) AS share, avg(r.share) AS reference_share, avg(s.share - r.share) AS gap
FROM by_paper s JOIN by_paper r USING (experiment, paper, kind)
WHERE r.origin = 'reference' AND s.origin <> 'reference'
GROUP BY ALL
ORDER BY ALL;
