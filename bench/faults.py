"""What goes wrong during the soak. Each method does its harm once, and raises if the webhook does not cope."""

import os
import random
import shutil
import signal
import socket
import ssl
import struct
from collections import deque
from contextlib import suppress

from bench import usage
from bench.contestants import Stage
from bench.fleet import Fleet
from bench.objects import compact, deployment_update
from harness.binary import Webhook
from harness.certificate import make_certificate
from harness.network import trusting_anyone
from harness.tenants import config_map_review, replace_file, tenant
from harness.waiting import eventually


class Faults:
    def __init__(self, stage: Stage, fleet: Fleet, webhook: Webhook) -> None:
        self.stage, self.fleet, self.webhook = stage, fleet, webhook
        self.random = random.Random(1)
        self.stalled: deque[socket.socket] = deque()
        body = compact(deployment_update().review).encode()
        self.request = b"POST /validate HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)

    def kill_a_worker(self) -> None:
        """Any of them, the one that holds the compiled rules included.

        Not while few are left: one is then compiling every rule again, which may take longer than the pause between
        kills, and killing it each time would show only that nothing runs without workers.
        """
        workers = usage.family(self.webhook.pid)[1:]
        with suppress(ProcessLookupError):
            if len(workers) > 3:
                os.kill(self.random.choice(workers), signal.SIGKILL)

    def change_policies(self) -> None:
        """One project gets new text for the same rules. Another gets a new rule, which must take effect."""
        mark = f"{self.random.getrandbits(32):x}"
        self.fleet.write(self.random.choice(self.fleet.projects), mark)
        replace_file(self.fleet.folder / "canary.json", tenant("canary", f'.data.mark == "{mark}"'))
        eventually(lambda: self.webhook.review(config_map_review("canary", mark=mark))["allowed"], "the new policy")

    def break_a_policy_file(self) -> None:
        failures = self.webhook.logs().count("reload failed")
        broken = replace_file(self.fleet.folder / "broken.json", tenant("broken", ".data |"))
        eventually(lambda: self.webhook.logs().count("reload failed") > failures, "the refusal", interval=0.5)
        broken.unlink()

    def change_the_certificate(self) -> None:
        fresh = make_certificate(self.stage.scratch, "fresh")
        shutil.copy(fresh.key, self.stage.certificate.key)
        shutil.copy(fresh.cert, self.stage.certificate.cert)
        eventually(lambda: ssl.get_server_certificate(("127.0.0.1", self.webhook.port)) == fresh.cert.read_text(),
                   "the new certificate")

    def stall_or_hang_up(self) -> None:
        connection = trusting_anyone().wrap_socket(socket.create_connection(("127.0.0.1", self.webhook.port), 30))
        connection.sendall(self.request[:self.random.choice([0, 20, 5000, len(self.request)])])
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", self.random.randrange(2), 0))
        if self.random.randrange(2):
            self.stalled.append(connection)
        else:
            connection.close()
        while len(self.stalled) > 40:
            self.stalled.popleft().close()
