"""Cases, reports, strikes, invitations and the audit log."""
