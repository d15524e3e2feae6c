CREATE VIEW rubric_statistics AS
WITH each_rubric AS (
    SELECT experiment, rubric_id, avg(length(text)) AS characters, avg(importance) AS importance,
        -- Splitting is far quicker, and gives the same count where single spaces part the words.
        avg(CASE WHEN regexp_matches(text, '^ | $|  |[\t\n]')
            THEN len(regexp_extract_all(text, '\S+'))
            ELSE len(string_split(text, ' ')) END) AS words
    FROM criteria
    GROUP BY experiment, rubric_id
)
SELECT experiment, setting, model, min(origin) AS origin, count(DISTINCT paper) AS n_papers,
    count(*) AS n_rubrics, sum(n_criteria * weight) / sum(weight) AS n_criteria,
    min(n_criteria) AS fewest_criteria, max(n_criteria) AS most_criteria,
    sum(words * weight) / sum(weight) AS words,
    sum(characters * weight) / sum(weight) AS characters,
    sum(importance * weight) / sum(weight) AS importance
FROM counted_rubrics JOIN each_rubric USING (experiment, rubric_id)
GROUP BY experiment, setting, model;

COMMENT ON VIEW rubric_statistics IS
    'How many criteria the rubrics have and how long they are, the reference among them. Each paper counts once.';
COMMENT ON COLUMN rubric_statistics.n_papers IS 'Papers behind the row.';
COMMENT ON COLUMN rubric_statistics.n_rubrics IS 'Rubrics behind the row, repeats included.';
COMMENT ON COLUMN rubric_statistics.n_criteria IS 'Mean criteria a rubric.';
COMMENT ON COLUMN rubric_statistics.fewest_criteria IS 'In the smallest rubric.';
COMMENT ON COLUMN rubric_statistics.most_criteria IS 'In the largest rubric.';
COMMENT ON COLUMN rubric_statistics.words IS 'Mean words a criterion, as spaces separate them.';
COMMENT ON COLUMN rubric_statistics.characters IS 'Mean characters a criterion.';
COMMENT ON COLUMN rubric_statistics.importance IS 'Mean importance; derived where the scale is not 1 to 5.';
