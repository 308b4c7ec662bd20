from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from outlive_api.web.schemas import Answer, Body, Name


def _address(text: str) -> str:
    name, _, domain = text.partition("@")
    if not (name and domain) or "@" in domain or " " in text or not text.isprintable():
        raise ValueError("This is not an email address")
    return text


Email = Annotated[
    str,
    StringConstraints(strip_whitespace=True, to_lower=True, max_length=254),
    AfterValidator(_address),
    Field(examples=["user@example.org"]),
]
NewPassword = Annotated[str, Field(min_length=8, max_length=1000)]
Secret = Annotated[str, Field(max_length=1000)]


class Registration(Body):
    email: Email
    password: NewPassword
    code: Secret | None = Field(None, description="An invitation, or the setup code that the server printed.")


class RegistrationRule(Answer):
    needs: Literal["nothing", "setup_code", "invitation"]
    first_account: bool


class SignIn(Body):
    email: Secret
    password: Secret


class PasswordChange(Body):
    current_password: Secret
    new_password: NewPassword


class PasswordReset(Body):
    code: Secret
    new_password: NewPassword


class Account(Answer):
    id: str
    email: str
    is_admin: bool
    disabled: bool
    created_at: datetime


class OwnAccount(Account):
    storage_used: int
    storage_quota: int


class AccessToken(Answer):
    access_token: str
    token_type: Literal["bearer"] = "bearer"
    expires_in: int


class TokenRequest(Body):
    name: Name = Field(examples=["Scoring pipeline"])
    days: float | None = Field(None, gt=0, le=3650, description="Until it expires; by default it does not.")
    project_id: str | None = Field(None, description="The only project that it may reach.")


class TokenInfo(Answer):
    id: str
    name: str
    project_id: str | None
    expires_at: datetime | None
    created_at: datetime


class NewToken(TokenInfo):
    access_token: str = Field(description="Shown only this once.")


class OneTimeLink(Answer):
    """Outlive sends no mail: pass the link on yourself."""

    email: str
    code: str
    path: str = Field(description="The page that takes the code, on this server.")
    expires_at: datetime
