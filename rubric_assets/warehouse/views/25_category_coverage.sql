CREATE VIEW category_coverage AS
WITH reference AS (
    SELECT experiment, paper, criterion_id, category
    FROM criteria JOIN rubrics USING (experiment, paper, rubric_id)
    WHERE origin = 'reference'
), each_paper AS (
    SELECT experiment, paper, setting, model, category, count(*) AS n_read,
        sum(stands_for * noticed::INT) / sum(stands_for) AS covered
    FROM coverage
    JOIN reference USING (experiment, paper, criterion_id)
    JOIN rubrics USING (experiment, paper, rubric_id)
    WHERE side = 'reference' AND excluded_reason IS NULL
    GROUP BY experiment, paper, setting, model, category
)
SELECT experiment, setting, model, category, count(*) AS n_papers, sum(n_read)::BIGINT AS n_read,
    avg(covered) AS covered, list(covered ORDER BY paper) AS paper_values
FROM each_paper
GROUP BY experiment, setting, model, category;

COMMENT ON VIEW category_coverage IS
    'The metric covered, for each kind of the reference''s criteria, averaged over papers.';
COMMENT ON COLUMN category_coverage.category IS 'As in criteria.';
COMMENT ON COLUMN category_coverage.n_papers IS 'Papers whose sample holds this kind.';
COMMENT ON COLUMN category_coverage.n_read IS 'Readings of a criterion behind the row.';
COMMENT ON COLUMN category_coverage.covered IS 'Share of the reference''s weight on this kind whose breach would be noticed.';
COMMENT ON COLUMN category_coverage.paper_values IS 'That share on each paper, in the order of their ids.';
