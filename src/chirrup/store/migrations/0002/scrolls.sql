-- Between which posts a scroll's latest page lay, for apps that page by plain status ids.
ALTER TABLE scrolls ADD COLUMN asked_after BIGINT NOT NULL DEFAULT 0;
ALTER TABLE scrolls ADD COLUMN last_shown BIGINT NOT NULL DEFAULT 0;
