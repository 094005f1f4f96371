"""The routes of moderation, for doors.py. tests/moderation/test_evidence.py tries them."""

# They show staff a post that a report or a flag names, and no other.
SHOWING_EVIDENCE = {
    "POST /api/v1/reports",
    "GET /api/v1/admin/reports",
    "GET /api/v1/admin/reports/{id}",
    "PUT /api/v1/admin/reports/{id}",
    *(
        f"POST /api/v1/admin/reports/{{id}}/{verb}"
        for verb in ("assign_to_self", "unassign", "resolve", "reopen")
    ),
    "GET /api/v1/chirrup/admin/queue",
    "GET /api/v1/chirrup/admin/queue/{id}",
    "POST /api/v1/chirrup/admin/queue/{id}/decide",
    "POST /api/v1/chirrup/admin/queue/{id}/undo",
    "POST /api/v1/chirrup/admin/statuses/{id}/decide",
}

CASES_WITHOUT_POSTS = """
GET /api/v1/admin/accounts
GET DELETE /api/v1/admin/accounts/{id}
POST /api/v1/admin/accounts/{id}/action
POST /api/v1/admin/accounts/{id}/approve
POST /api/v1/admin/accounts/{id}/enable
POST /api/v1/admin/accounts/{id}/reject
POST /api/v1/admin/accounts/{id}/unsensitive
POST /api/v1/admin/accounts/{id}/unsilence
POST /api/v1/admin/accounts/{id}/unsuspend
GET POST /api/v1/admin/canonical_email_blocks
POST /api/v1/admin/canonical_email_blocks/test
GET DELETE /api/v1/admin/canonical_email_blocks/{id}
GET POST /api/v1/admin/email_domain_blocks
GET DELETE /api/v1/admin/email_domain_blocks/{id}
GET POST /api/v1/admin/ip_blocks
GET PUT DELETE /api/v1/admin/ip_blocks/{id}
PUT /api/v1/chirrup/admin/accounts/{id}/role
GET /api/v1/chirrup/admin/accounts/{id}/strikes
GET /api/v1/chirrup/admin/appeals
POST /api/v1/chirrup/admin/appeals/{id}/approve
POST /api/v1/chirrup/admin/appeals/{id}/reject
GET /api/v1/chirrup/admin/audit_log
GET /api/v1/chirrup/admin/invitations
POST /api/v1/chirrup/admin/strikes/{id}/undo
GET POST /api/v1/chirrup/invitations
DELETE /api/v1/chirrup/invitations/{id}
GET /api/v1/chirrup/strikes
POST /api/v1/chirrup/strikes/{id}/appeal
GET /api/v2/admin/accounts
"""
