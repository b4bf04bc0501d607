import pytest
from msgspec.structs import replace

from jevparity.errors import KitError
from jevparity.gating.merge import merge
from tests.stored.runs import ruled, stored_run


def shard(part, **source):
    report = stored_run()
    [port] = report.ports
    port.results, port.partial = port.results[part::2], f"shard {part + 1}/2"
    port.source = replace(port.source, **source)
    return report


@pytest.mark.parametrize("other", ["b", None])
def test_shards_of_different_code_are_refused(other):
    with pytest.raises(KitError, match="the tested code differs"):
        merge([shard(0, content="a"), shard(1, content=other)])


def test_shards_of_one_code_merge_wherever_it_lay():
    shards = [shard(part, content="a", loaded_from=f"job-{part}/sdk") for part in (0, 1)]
    assert ruled(merge(shards)).ruling.status == 0
    shards[1].ports[0].profiles = ["client"]
    with pytest.raises(KitError, match="profiles differs"):
        merge(shards)
