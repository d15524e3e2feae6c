-- Which settings are worth their price? Those for which no other is as cheap and better.
-- A setting whose cost is unknown cannot be placed, and is left out.
SELECT experiment, setting, model, usd_per_rubric, pearson, judge
FROM quality_cost JOIN (SELECT experiment, setting, model, origin FROM leaderboard)
    USING (experiment, setting, model)
WHERE origin IN ('generated', 'floor') AND usd_per_rubric IS NOT NULL AND pearson IS NOT NULL
QUALIFY pearson = max(pearson) OVER (PARTITION BY experiment ORDER BY usd_per_rubric)
ORDER BY experiment, usd_per_rubric;
