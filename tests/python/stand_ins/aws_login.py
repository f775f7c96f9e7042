"""Braket, with the services that hand out temporary keys for it: STS, SSO and a container's."""

from urllib.parse import parse_qsl

from .braket import ACCOUNT, Braket
from .server import SECRET, Reply, route

ROLE = f"arn:aws:iam::{ACCOUNT}:role/player"
SSO_TOKEN, REFRESH_TOKEN = "sso-access-token-0123", "sso-refresh-token-0123"
WEB_TOKEN, CONTAINER_TOKEN = "web-identity-token-0123", "container-token-0123"
FUTURE, FUTURE_SECONDS = "2100-01-01T00:00:00Z", 4_102_444_800


def form(request):
    return dict(parse_qsl(request.body.decode()))


class AwsLogin(Braket):
    def __init__(self, ketboard):
        super().__init__(ketboard)
        # These must never be shown or stored.
        self.tokens = [SSO_TOKEN, REFRESH_TOKEN, WEB_TOKEN, CONTAINER_TOKEN]
        # The key that signed each `AssumeRole`.
        self.role_sources = []

    def environment(self):
        return {f"AWS_ENDPOINT_URL_{name}": self.url for name in ("STS", "SSO", "SSO_OIDC")}

    def temporary_key(self, key_id):
        self.session_tokens[key_id] = f"session-token-of-{key_id}"
        self.tokens.append(self.session_tokens[key_id])
        return {
            "AccessKeyId": key_id,
            "SecretAccessKey": SECRET,
            "SessionToken": self.session_tokens[key_id],
            "Expiration": FUTURE,
        }

    def is_authorised(self, request):
        if request.step == "account" and form(request)["Action"] == "AssumeRoleWithWebIdentity":
            return form(request)["WebIdentityToken"] == WEB_TOKEN
        return super().is_authorised(request)

    @route("account", "POST", "/")
    def identity(self, request):
        action = form(request)["Action"]
        if action == "GetCallerIdentity":
            return super().identity(request)
        assert form(request)["RoleArn"] == ROLE
        if action == "AssumeRole":
            self.role_sources.append(request.key_id)
            key = self.temporary_key("ASIAROLE")
        else:
            assert action == "AssumeRoleWithWebIdentity"
            key = self.temporary_key("ASIAWEB")
        fields = "".join(f"<{name}>{value}</{name}>" for name, value in key.items())
        result = f"<{action}Result><Credentials>{fields}</Credentials></{action}Result>"
        return Reply(f"<{action}Response>{result}</{action}Response>".encode())

    @route("sso", "GET", "/federation/credentials", public=True)
    def sso_credentials(self, request):
        if request.headers["x-amz-sso_bearer_token"] != SSO_TOKEN:
            return self.error(401, "the session has ended")
        assert request.query == {"account_id": ACCOUNT, "role_name": "player"}
        key = self.temporary_key("ASIASSO")
        credentials = {
            "accessKeyId": key["AccessKeyId"],
            "secretAccessKey": key["SecretAccessKey"],
            "sessionToken": key["SessionToken"],
            "expiration": FUTURE_SECONDS * 1000,
        }
        return {"roleCredentials": credentials}

    @route("refresh", "POST", "/token", public=True)
    def refresh_sso_token(self, request):
        assert request.json["grantType"] == "refresh_token"
        assert request.json["refreshToken"] == REFRESH_TOKEN
        return {"accessToken": SSO_TOKEN, "expiresIn": 3600, "refreshToken": REFRESH_TOKEN}

    @route("container", "GET", "/container-credentials", public=True)
    def container_credentials(self, request):
        assert request.headers["Authorization"] == CONTAINER_TOKEN
        key = self.temporary_key("ASIACONTAINER")
        key["Token"] = key.pop("SessionToken")
        return key
