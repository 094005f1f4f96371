-- Blocks, and mutes that cover notifications. Asked for every like, and small enough to stay in
-- memory. `kind + 0` keeps the planner from the table's own key.
CREATE INDEX relations_hushing ON relations (account_id, target_id, expires_at, kind, notify)
    WHERE kind + 0 BETWEEN 3 AND 4 AND NOT notify;
