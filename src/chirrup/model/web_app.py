"""The built-in app whose tokens are the web's sessions. It has no row, and cannot use OAuth."""

from chirrup.model.oauth import MEMBER_SCOPES, App

WEB_APP = App(1, "", "", "Web", None, (), MEMBER_SCOPES)  # no Snowflake is this small
