-- An outline may refer to one of a whole message, so references are followed twice.
-- A join does not narrow what is written out, so the macro takes the calls that are wanted.
CREATE MACRO requests_of(wanted, every := false) AS TABLE
WITH outer_parts AS (
    SELECT call_id, created_at, unnest(parts) AS part, generate_subscripts(parts, 1) AS place
    FROM (
        SELECT call_id, created_at, string_split(request_outline, chr(10)) AS parts
        FROM llm_calls WHERE every OR list_contains(wanted, call_id)
    )
), outer_texts AS (
    SELECT call_id, created_at, place,
        string_split(CASE place WHEN 1 THEN part ELSE text || part[17:] END, chr(10)) AS parts
    FROM outer_parts LEFT JOIN llm_texts ON text_id = part[:16]
), inner_parts AS (
    SELECT call_id, created_at, place, unnest(coalesce(parts, [NULL])) AS part,
        generate_subscripts(coalesce(parts, [NULL]), 1) AS inner_place
    FROM outer_texts
), pieces AS (
    SELECT call_id, created_at, place, inner_place,
        CASE inner_place WHEN 1 THEN part ELSE text || part[17:] END AS piece
    FROM inner_parts LEFT JOIN llm_texts ON text_id = part[:16]
), requests AS (
    SELECT call_id,
        CASE count(piece) WHEN count(*) THEN string_agg(piece, '' ORDER BY place, inner_place) END AS body
    FROM pieces GROUP BY call_id, created_at
)
SELECT call_id, body::JSON AS request, coalesce(body -> 'messages', body -> 'input') AS messages
FROM requests;

CREATE VIEW llm_requests AS FROM requests_of([]::VARCHAR[], every := true);

COMMENT ON VIEW llm_requests IS 'Each call''s request, written out. Whole, it is large: filter it by call_id, or use requests_of(call_ids). Replies stored in format 1 have no row.';
COMMENT ON COLUMN llm_requests.call_id IS 'Joins to llm_calls, which holds the reply.';
COMMENT ON COLUMN llm_requests.request IS 'The body as it was sent; NULL if one of its texts is lost.';
COMMENT ON COLUMN llm_requests.messages IS 'The messages in that body.';
