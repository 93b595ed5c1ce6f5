-- Typed text that is signed into its event: every reason of release 0.1.0, and many notes.
-- The index must spell its expression as the view does.
CREATE VIEW signed_remarks AS
SELECT substr(hash, 1, 32) AS key, subject AS about, words, event
FROM (SELECT event, iif(json_valid(content), coalesce(
    json_extract(content, '$.ruling_reason'), json_extract(content, '$.words'), json_extract(content, '$.note'),
    iif(json_type(content, '$.check_key') IS NULL, NULL, json_extract(content, '$.reason'))
), NULL) AS words FROM personal) CROSS JOIN events ON event = position
WHERE words > '' AND words NOT LIKE '[text %' AND +kind != 'remark.made';

CREATE INDEX personal_by_words ON personal (iif(json_valid(content), coalesce(
    json_extract(content, '$.ruling_reason'), json_extract(content, '$.words'), json_extract(content, '$.note'),
    iif(json_type(content, '$.check_key') IS NULL, NULL, json_extract(content, '$.reason'))
), NULL));

-- The copies that erasures have made, which are few.
CREATE INDEX remarks_copied ON remarks (about) WHERE key != original;
