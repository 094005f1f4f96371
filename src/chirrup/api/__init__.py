"""The Mastodon client API: parse a request, call one action or read, present the result."""
