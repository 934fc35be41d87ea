// What no container can have, in the formats that its programs document.
import { expect, onTestFinished, test } from 'vitest';
import { devicesIn } from '../../agent/tools/network/list-devices.ts';
import { driveHealth } from '../../agent/tools/storage/drives.ts';
import { btrfsHealth, raidHealth, zfsHealth } from '../../agent/tools/storage/pools.ts';
import { readAptSimulation, readDnfList } from '../../agent/tools/system/packages.ts';
import { restartDue } from '../../agent/tools/system/restart-due.ts';
import { temperatures } from '../../agent/tools/system/sensors.ts';
import { startSteward } from '../support/steward.ts';

const causes = (check, printed) =>
  check.read(printed, { name: 'nas', title: 'nas' }).findings.map(({ cause, target }) => `${cause} ${target.id}`);

test('md RAID', () => {
  const mdstat = `Personalities : [raid1] [raid5]
md0 : active raid1 sdb1[1] sda1[0]
      976630464 blocks super 1.2 [2/2] [UU]
      [==>..................]  check = 12.6% (37043392/292945152) finish=127.5min

md1 : active raid5 sde1[3](F) sdd1[1] sdc1[0]
      1953260544 blocks super 1.2 level 5, 512k chunk, algorithm 2 [3/2] [UU_]

md2 : active raid1 sdg1[2] sdf1[0]
      976630464 blocks super 1.2 [2/1] [U_]
      [=>...................]  recovery =  8.1% (79107067/976630464) finish=75.0min

md3 : inactive sdh1[0](S)
      976630464 blocks super 1.2

unused devices: <none>`;
  expect(causes(raidHealth, mdstat)).toEqual(['raid_degraded md1', 'raid_rebuilding md2', 'raid_inactive md3']);
});

test("a Synology's empty bays are no fault, and Unraid's disabled drive is one", () => {
  const array = (name, blocks) => `${name} : active raid1 sda1[0] sdb1[1]\n      ${blocks} blocks [4/2] [UU__]\n\n`;
  expect(causes(raidHealth, `/etc/synoinfo.conf\n${array('md0', 2490176)}${array('md2', 976630464)}`)).toEqual([
    'raid_degraded md2',
  ]);
  expect(causes(raidHealth, 'mdState=STARTED\nmdNumDisabled=1\nmdNumMissing=0')).toEqual(['raid_degraded of Unraid']);
});

test('ZFS', () => {
  const pool = (name, state, disk, errors = 'No known data errors') =>
    `  pool: ${name}\n state: ${state}\nconfig:\n\n\tNAME        STATE     READ WRITE CKSUM\n\t${name}  ${state}  0 0 0\n\t  sda  ${disk}\n\tspares\n\t  sdz  AVAIL\n\nerrors: ${errors}\n`;
  const pools = [
    pool('fine', 'ONLINE', 'ONLINE  0 0 0'),
    pool('tank', 'DEGRADED', 'FAULTED  3 1.2K 0  too many errors'),
    pool('noisy', 'ONLINE', 'ONLINE  0 0 4'),
    pool('hurt', 'ONLINE', 'ONLINE  0 0 0', '2 data errors'),
  ];
  expect(causes(zfsHealth, pools.join('\n'))).toEqual([
    'pool_degraded tank',
    'pool_device_errors noisy',
    'pool_data_errors hurt',
  ]);
  expect(causes(zfsHealth, 'no pools available')).toEqual([]);
});

test('Btrfs', () => {
  const stats = (mount, options, errors) =>
    `# ${mount} ${options}\n[/dev/sda].write_io_errs    0\n[/dev/sda].corruption_errs  ${errors}\n`;
  expect(causes(btrfsHealth, stats('/a', 'rw', 0) + stats('/b', 'rw', 7) + stats('/c', 'rw,degraded', 0))).toEqual([
    'pool_device_errors /b',
    'pool_degraded /c',
  ]);
});

test('S.M.A.R.T.', () => {
  const drive = (name, rest) =>
    JSON.stringify({ smartctl: {}, device: { name }, smart_status: { passed: true }, ...rest });
  const attribute = (id, value) => ({ ata_smart_attributes: { table: [{ id, raw: { value } }] } });
  const printed = [
    drive('seagate', attribute(1, 199_781_349)),
    drive('pending', attribute(197, 8)),
    drive('failing', { smart_status: { passed: false } }),
    drive('worn', { nvme_smart_health_information_log: { percentage_used: 97, media_errors: 0 } }),
    drive('hot', { temperature: { current: 63 } }),
    drive('asleep', {
      smart_status: undefined,
      smartctl: { messages: [{ string: 'Device is in STANDBY mode, exit(2)' }] },
    }),
  ].join('\n');
  expect(causes(driveHealth, printed)).toEqual([
    'drive_worn pending',
    'drive_failing failing',
    'drive_worn worn',
    'drive_hot hot',
  ]);
  expect(driveHealth.read(printed, { title: 'nas' }).note).toMatch(/5 drives, and none for 1 \(asleep/);
});

test('temperatures', () => {
  expect(
    causes(temperatures, 'coretemp|97000|100000\ncoretemp|55000|100000\nnvme|60000|84850\nnct6775|127000|'),
  ).toEqual(['overheating coretemp']);
});

test.each([
  ['6.1.0-9-amd64\nkernel 6.1.0-9-amd64\nkernel 6.1.0-28-amd64', true],
  ['6.6.51+rpt-rpi-v8\nkernel 6.6.51+rpt-rpi-v8\nkernel 6.6.62+rpt-rpi-2712', false],
  ['6.6.51+rpt-rpi-v7\nkernel 6.6.51+rpt-rpi-v7\nkernel 6.6.51+rpt-rpi-v8', false],
  ['6.8.0-45-generic\nmarked\npackage libc6', true],
])('a restart is due, or not: %j', (printed, isDue) => expect(causes(restartDue, printed).length > 0).toBe(isDue));

test('apt and dnf', () => {
  expect(
    readAptSimulation(
      'Remv old [1]\nInst libssl3 [3.0.2-1] (3.0.2-2 Ubuntu:22.04/jammy-updates, Ubuntu:22.04/jammy-security [amd64]) []\nInst linux-image-6 (6.1 Debian:12.8/stable [amd64])\nConf libssl3',
    ),
  ).toEqual({
    updates: [
      { name: 'libssl3', from: '3.0.2-1', to: '3.0.2-2', isSecurity: true },
      { name: 'linux-image-6', to: '6.1', isSecurity: false },
    ],
    removals: ['old'],
  });
  expect(
    readDnfList(
      '\nopenssl.x86_64    1:3.2.2-6.el9   baseos\npython3-a-very-long-name.noarch\n        1.2-3.el9   appstream\nObsoleting Packages\ngrub2.x86_64  1:2.06-1.el9  baseos',
    ),
  ).toEqual([
    { name: 'openssl.x86_64', to: '1:3.2.2-6.el9' },
    { name: 'python3-a-very-long-name.noarch', to: '1.2-3.el9' },
  ]);
});

test("the neighbour table and ISC's leases", () => {
  const neighbours =
    '10.0.0.1  0x1  0x2  02:00:00:00:00:01  *  eth0\n10.0.0.9  0x1  0x0  00:00:00:00:00:00  *  eth0\n172.17.0.2  0x1  0x2  02:42:ac:11:00:02  *  docker0';
  const lease = (address, state) =>
    `lease ${address} {\n  binding state ${state};\n  next binding state free;\n  hardware ethernet 02:00:00:00:00:05;\n  client-hostname "tv";\n}\n`;
  const isc = lease('10.0.0.4', 'active') + lease('10.0.0.4', 'free') + lease('10.0.0.5', 'active');
  expect(devicesIn({ neighbours, dnsmasq: '', isc }).map(({ address, name }) => [address, name])).toEqual([
    ['10.0.0.1', undefined],
    ['10.0.0.5', 'tv'],
  ]);
});

test('on Windows, load and memory work, and the Linux-only tools say that they are', async () => {
  const { platform } = process;
  const { call } = startSteward();
  Object.defineProperty(process, 'platform', { value: 'win32' });
  onTestFinished(() => Object.defineProperty(process, 'platform', { value: platform }));
  expect((await call('check_system')).result.summary).toMatch(/of memory is free.*Linux only/);
  for (const tool of ['list_updates', 'space_used', 'check_network', 'list_devices', 'reboot_server'])
    expect((await call(tool)).result.summary).toMatch(/Linux only, and this computer runs Windows/);
});
