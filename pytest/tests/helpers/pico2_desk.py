"""A desk with stand-in boards: fake drives and ports, with the model behind a pseudo-terminal."""

import os
import select
import shutil
import struct
import subprocess
import termios
import threading
from pathlib import Path

BOOT_LOADER = ("2e8a", "000f", "RP2350 Boot")
PAWL = ("1209", "0001", "Pawl on Pico 2")
ADAPTER = ("0403", "6001", "FT232R USB UART")
STICK = ("0781", "5567", "Cruzer Blade")
POLL_SECONDS = 0.005


def model_of(pawl):
    return pawl.program.parent.parent / "hal_rp2350/model/pawl-pico2-model"


class Desk:
    """The tree that tools/pico2/tests/fake_root.c shows in place of the machine's."""

    def __init__(self, root):
        self.root = root
        for folder in ["sys/class/block", "sys/class/tty", "dev", "proc/self", "media", "tmp"]:
            (root / folder).mkdir(parents=True)
        self.mounts = root / "proc/self/mounts"
        self.mounts.touch()

    def _plug(self, kind, name, identity):
        vendor, product, title = identity
        device = self.root / "sys/devices/usb1" / name
        node = device / "interface" / kind / name
        node.mkdir(parents=True)
        facts = {"idVendor": vendor, "idProduct": product, "product": title}
        for fact, value in (facts | {"busnum": 1, "devnum": 2}).items():
            (device / fact).write_text(f"{value}\n")
        (node / "device").symlink_to(device / "interface")
        (node / "partition").write_text("1\n")
        link = self.root / "sys/class" / kind / name
        link.symlink_to(os.path.relpath(node, link.parent))

    def unplug(self, name):
        for link in [*self.root.glob(f"sys/class/*/{name}"), *self.root.glob(f"dev/{name}")]:
            link.unlink()
        shutil.rmtree(self.root / "sys/devices/usb1" / name)
        shutil.rmtree(self.root / "media" / name, ignore_errors=True)

    def mount_line(self, name):
        return f"/dev/{name} {self.root}/media/{name} vfat rw 0 0\n"

    def add_drive(self, name, identity=BOOT_LOADER, chip="RP2350", mounted=True):
        folder = self.root / "media" / name
        folder.mkdir()
        (folder / "INFO_UF2.TXT").write_text(f"UF2 Bootloader v1.0\nBoard-ID: {chip}\n")
        if mounted:
            with self.mounts.open("a") as mounts:
                mounts.write(self.mount_line(name))
        self._plug("block", name, identity)
        return folder

    def add_port(self, name, identity=PAWL):
        """Returns both ends of its pseudo-terminal."""
        master, slave = os.openpty()
        (self.root / "dev" / name).symlink_to(os.ttyname(slave))
        self._plug("tty", name, identity)
        return master, slave


class Board(threading.Thread):
    """A Pico 2 that starts in its boot loader. A test may replace `from_board` and `to_board`,
    which get each byte with its offset, and return what arrives, or None to pull the cable."""

    def __init__(self, desk, model, cable="linux", mounted=True):
        super().__init__()
        self.desk, self.model, self.cable, self.mounted = desk, model, cable, mounted
        self.from_board = self.to_board = lambda offset, byte: [byte]
        self.keeps_first_image = False
        self.images = []
        self.is_over = threading.Event()
        self.has_port = threading.Event()
        self.adapter = desk.add_port("ttyUSB0", ADAPTER) if cable == "uart" else None
        self.drive = desk.add_drive("fake1", mounted=mounted)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *unused):
        self.is_over.set()
        self.join()

    def run(self):
        while self._take_image() and self._run_image():
            self.drive = self.desk.add_drive("fake1", mounted=self.mounted)

    def _take_image(self):
        while not self.is_over.wait(POLL_SECONDS):
            for path in self.drive.glob("*.uf2"):
                image = path.read_bytes()
                if (
                    len(image) >= 1024
                    and len(image) > 512 * struct.unpack_from("<I", image, 536)[0]
                ):
                    self.images.append(image)
                    self.desk.unplug("fake1")
                    return True
        return False

    def _run_image(self):
        """Returns whether the chip has restarted into its boot loader."""
        flash = Path(self.desk.root, "flash.uf2")
        flash.write_bytes(self.images[0 if self.keeps_first_image else -1])
        ends = self.adapter or self.desk.add_port("ttyACM0")
        self.has_port.set()
        with subprocess.Popen(
            [self.model, "--terminal", flash],
            env=os.environ | {"PAWL_MODEL_CABLE": self.cable},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
        ) as chip:
            self._carry(ends[0], chip)
            chip.kill()
            restarted = b"restarts into its boot loader" in chip.stderr.read()
        if not self.adapter:
            self.desk.unplug("ttyACM0")
            for end in ends:
                os.close(end)
        return restarted

    def _carry(self, port, chip):
        output = chip.stdout.fileno()
        lanes = {port: chip.stdin.fileno(), output: port}
        offsets = dict.fromkeys(lanes, 0)
        while not self.is_over.is_set():
            if not self.adapter and termios.tcgetattr(port)[5] == termios.B1200:
                chip.stdin.close()  # The model's USB host then sets that rate.
                lanes.pop(port, None)
            for source in select.select(lanes, [], [], POLL_SECONDS)[0]:
                spoil = self.from_board if source == output else self.to_board
                data = os.read(source, 4096)
                arriving = [spoil(offsets[source] + i, byte) for i, byte in enumerate(data)]
                offsets[source] += len(data)
                if not data or None in arriving:
                    return
                os.write(lanes[source], bytes(byte for some in arriving for byte in some))
