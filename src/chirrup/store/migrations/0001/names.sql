-- The folded words of display names, each with its account's username, for search by prefix.
-- An account without a display name needs no rows: `accounts_by_name` finds it.
CREATE TABLE name_words (
    account_id BIGINT NOT NULL,
    word TEXT NOT NULL,
    PRIMARY KEY (account_id, word)
) WITHOUT ROWID;
CREATE INDEX name_words_by_word ON name_words (word, account_id);
