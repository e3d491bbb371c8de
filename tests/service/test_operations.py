import json
import os
import re

import requests
import schemathesis
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import HealthCheck, Phase, given, settings, strategies
from prometheus_client.parser import text_string_to_metric_families

from limnolens.imaging.screening import LIMITS
from limnolens_api.store.tables import Base
from tests.service.support import Lake, answer, local_only


def test_the_migrations_build_the_declared_schema(shared, server):
    with shared.database.snapshot() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_health_logs_and_metrics(server, lake):
    assert answer(server.client("").get(f"{server.url}/healthz")) == {"status": "ok"}
    lake.open()
    line = json.loads(server.said(rf'.*"PUT", "path": "/api/v1/projects/{lake.slug}/.*')[0])
    assert (line["status"], line["level"]) == (201, "info")

    families = text_string_to_metric_families(lake.http.get(f"{server.url}/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    route = {"method": "PUT", "route": "/api/v1/projects/{slug}/samples/{uuid}", "status": "201"}
    assert any(each.labels == route and each.value >= 1 for each in samples)
    assert sum(each.value for each in samples if each.name == "limnolens_jobs") >= 4


def test_the_api_reference_loads_nothing_from_elsewhere(server):
    http = server.client("")
    page = http.get(f"{server.url}/docs").text
    assert "//" not in page and '"validatorUrl": null' in page
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert [http.get(server.url + asset).status_code for asset in assets] == [200] * 3


def test_the_catalogue_and_the_card_need_no_token(server):
    catalogue = answer(server.client("").get("/catalogue"))
    assert catalogue["screening"]["glare"]["limit"] == LIMITS["glare"].limit
    assert "NO3" in catalogue["parameters"]["nitrate_n"]["other_bases"]
    assert server.client("").get("/card.pdf").content.startswith(b"%PDF")


@local_only
def test_a_port_in_use_is_one_line(shared, server):
    done = shared.run("serve", "--port", server.url.rpartition(":")[2])
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "--port" in done.stderr


def test_schemathesis_finds_no_server_error(server, card):
    lake = Lake.create(server, published=True)
    sample = answer(lake.submit(card.water[:1]))
    # Ids that exist, so that requests get past the look-up.
    real = {
        "slug": lake.slug,
        "uuid": sample["id"],
        "sha256": sample["cover"],
        "site_id": sample["site_id"],
    }
    schema = schemathesis.openapi.from_dict(answer(lake.http.get(f"{server.url}/openapi.json")))
    operations = [found.ok() for found in schema.get_all_operations()]
    examples = int(os.environ.get("FUZZ_EXAMPLES", 6))
    session, statuses = requests.Session(), set()
    session.trust_env = False
    for operation in sorted(operations, key=lambda each: each.method == "delete"):
        cases = [
            operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode
        ]

        @settings(
            max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
        )
        @given(strategies.one_of(cases))
        def send(case):
            case.path_parameters.update({k: real[k] for k in real.keys() & case.path_parameters})
            bearer = {"Authorization": f"Bearer {lake.token}"}
            response = case.call(base_url=server.url, session=session, headers=bearer)
            assert response.status_code < 500, (
                case.as_curl_command(),
                server.log.read_text()[-3000:],
            )
            statuses.add(response.status_code)

        send()
    assert statuses >= {200, 201, 202, 204, 404, 422}
    for job in lake.get("/jobs", limit=1)["items"]:  # They run in order.
        lake.ended(job)
    assert not [
        job for job in lake.get("/jobs", limit=500)["items"] if "a fault" in (job["error"] or "")
    ]
