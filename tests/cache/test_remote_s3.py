"""The shared cache on a real S3 server, which `.ci/s3` starts on loopback."""

import os
import uuid

import pytest
from support.game import noise


@pytest.fixture
def s3():
    """The variables for one user. With an endpoint and keys, the client looks nowhere else."""
    endpoint = os.environ.get("PACKRAT_TEST_S3") or pytest.skip("needs an S3 server: see .ci/s3")
    prefix = uuid.uuid4()
    return lambda user, mode="read", **others: (
        {
            "PACKRAT_REMOTE": f"s3://packrat/{prefix}",
            "PACKRAT_REMOTE_MODE": mode,
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ENDPOINT_URL_S3": endpoint,
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": user,
            "AWS_SECRET_ACCESS_KEY": f"{user}-secret",
        }
        | others
    )


def test_shards_fill_the_bucket_and_a_last_job_decodes_nothing(game, s3, tmp_path):
    game.configure('[atlas.a]\neach = "art/*"\nformats = ["json-array", "c"]\n')
    for n in range(21):
        game.draw(f"zone{n % 7}x/s{n}x", noise(n))
    for n in (1, 2, 3):
        shard = game.checkout(tmp_path / f"shard{n}")
        run = shard.shell("-n", "2", PACKRAT_SHARD=f"{n}/3", **s3("writer", "write"))
        assert (set(run.outcomes.values()), run.warnings) == ({"baked"}, [])
    run = game.shell(**s3("reader"))
    assert [(line["outcome"], line["decoded"]) for line in run.lines] == [("restored", 0)] * 7
    assert not run.warnings
    game.assert_equals_clean_build()


@pytest.mark.parametrize(
    ("user", "mode", "others", "cause"),
    [
        ("reader", "write", {}, "refuses access (HTTP 403), so nothing is uploaded"),
        ("writer", "read", {"AWS_SECRET_ACCESS_KEY": "a-wrong-secret"}, "refuses access"),
        ("stranger", "write", {}, "refuses access"),
    ],
)
def test_a_refusal_costs_one_warning_without_a_secret(game, s3, user, mode, others, cause):
    game.draw("s", noise(1))
    run = game.shell(**s3(user, mode, **others))
    (warning,) = run.warnings
    assert warning.startswith(f"warning: s3://packrat: the shared cache {cause}")
    assert "-secret" not in run.output
    assert user not in run.output
    assert run.outcomes == {"a": "baked"}


def test_a_bucket_that_does_not_exist_is_no_mere_miss(game, s3):
    game.draw("s", noise(1))
    (warning,) = game.doit(**s3("reader", PACKRAT_REMOTE="s3://mistyped/x")).warnings
    assert "has no such bucket" in warning
