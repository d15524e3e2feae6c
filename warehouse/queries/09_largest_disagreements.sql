-- Which scores stray furthest from the reference's? The twenty to read first in each experiment.
SELECT experiment, rubric_id, candidate, score, reference_score, score - reference_score AS gap,
    judged_share, reference_judged_share, judge
FROM score_pairs
WHERE NOT synthetic AND score - reference_score IS NOT NULL
QUALIFY row_number() OVER (PARTITION BY experiment ORDER BY abs(gap) DESC, rubric_id, candidate) <= 20
ORDER BY experiment, abs(gap) DESC;
