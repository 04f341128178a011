"""Real S3 and HDFS servers, and lakes in them."""

import contextlib
import uuid
from urllib.parse import quote

from pyarrow import fs

from harness.lake import Lake
from harness.processes import wait_for
from harness.product import request
from harness.servers import Server


class Store(Server):
    def is_ready(self):
        return (self.folder / "ready").exists()


class S3(Store):
    script = "s3"
    ports = 8
    key = "actionlog"
    secret = "actionlog-secret"

    @property
    def endpoint(self):
        return f"http://{self.address}"

    def client(self):
        return fs.S3FileSystem(
            access_key=self.key, secret_key=self.secret, region="us-east-1", endpoint_override=self.endpoint
        )

    def is_ready(self):
        # SeaweedFS can hold its first write through S3 for 15 seconds, while it makes volumes.
        with contextlib.suppress(OSError):
            if super().is_ready():
                with self.client().open_output_stream("lake/ready") as stream:
                    return stream.write(b".")


class Hdfs(Store):
    script = "hdfs"
    ports = 4

    @property
    def root(self):
        return f"webhdfs://{self.address},127.0.0.1:{self.port + 1}/lake"

    def ask(self, method, path, operation):
        """Asks whichever NameNode is active, and follows it to the DataNode."""
        for port in (self.port, self.port + 1):
            answer = request(port, method, f"/webhdfs/v1{quote(path)}?op={operation}&user.name=actionlog")
            if answer.status == 307:
                address, _, rest = answer.headers["Location"].removeprefix("http://").partition("/")
                return request(int(address.rpartition(":")[2]), method, "/" + rest)
            if answer.status != 403:
                break
        return answer

    @contextlib.contextmanager
    def failed_over(self):
        """And back, since later tests give engines only the first NameNode."""
        self._swap_roles()
        try:
            yield
        finally:
            self._swap_roles()

    def _swap_roles(self):
        assert self.ask("PUT", "/control/failover", "MKDIRS").status == 200
        wait_for(lambda: self.ask("GET", "/control/failover", "GETFILESTATUS").status == 404, "the failover")


class RemoteLake(Lake):
    """Readers get a copy, fetched with a client that is not ours. Data files are fetched only once."""

    def __init__(self, actionlog):
        self.name = f"test-{uuid.uuid4().hex[:12]}"
        super().__init__(actionlog, actionlog.folder / self.name)

    def local(self):
        paths = {path for path in self.paths() if path.startswith(("day=", "_actionlog/rejects/"))}
        for copy in self.folder.rglob("*"):
            if copy.is_file() and str(copy.relative_to(self.folder)) not in paths:
                copy.unlink()
        for path in paths:
            copy = self.folder / path
            if not copy.exists() or copy.name == "_SUCCESS":
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(self.read(path))
        return self.folder


class S3Lake(RemoteLake):
    def __init__(self, actionlog, s3):
        super().__init__(actionlog)
        self.env = {
            "ACTIONLOG_S3_ENDPOINT": s3.endpoint,
            "AWS_ACCESS_KEY_ID": s3.key,
            "AWS_SECRET_ACCESS_KEY": s3.secret,
            "AWS_REGION": "us-east-1",
        }
        self._client = s3.client()
        self._root = f"lake/{self.name}"

    def __str__(self):
        return f"s3://{self._root}"

    def paths(self):
        found = self._client.get_file_info(fs.FileSelector(self._root, recursive=True, allow_not_found=True))
        return [info.path.removeprefix(self._root + "/") for info in found if info.is_file]

    def wait_for_no_empty_partition(self):
        """Amazon's S3 has none. SeaweedFS lists them for a while, and drops them under a reader."""

        def children(folder):
            return self._client.get_file_info(fs.FileSelector(folder, allow_not_found=True))

        # A recursive listing does not show them.
        def has_none():
            folders = [self._root]
            for level in ("day=", "hour=", "action="):
                found = (info for folder in folders for info in children(folder))
                folders = [info.path for info in found if info.base_name.startswith(level)]
            return all(map(children, folders))

        wait_for(has_none, "SeaweedFS to drop its empty folders")

    def read(self, path):
        with self._client.open_input_stream(f"{self._root}/{path}") as stream:
            return stream.read()


class HdfsLake(RemoteLake):
    env = {"ACTIONLOG_HDFS_USER": "actionlog"}

    def __init__(self, actionlog, hdfs):
        super().__init__(actionlog)
        self._hdfs = hdfs

    def __str__(self):
        return f"{self._hdfs.root}/{self.name}"

    def paths(self, folder=""):
        answer = self._hdfs.ask("GET", f"/lake/{self.name}/{folder}", "LISTSTATUS")
        for entry in answer.json["FileStatuses"]["FileStatus"]:
            path = folder + entry["pathSuffix"]
            yield from self.paths(path + "/") if entry["type"] == "DIRECTORY" else [path]

    def read(self, path):
        answer = self._hdfs.ask("GET", f"/lake/{self.name}/{path}", "OPEN")
        assert answer.status == 200, answer.body
        return answer.body
