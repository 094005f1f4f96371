"""Who may come in: passwords, second factors, logins, apps and their tokens."""
