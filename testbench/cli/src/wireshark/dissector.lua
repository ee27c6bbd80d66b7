-- MRC 1.0 for Wireshark, printed by `mrc wireshark`. Each field of `mrc decode` is here under
-- `mrc.`, as in `mrc.bth.psn == 100`.
--
-- It works as a postdissector, since the iCRC and trimming need the headers below UDP, and since
-- a source port, being entropy, may belong to any other protocol.

-- TABLES

local ICRC_SIZE, SEGMENT_SIZE = 4, 16
-- Lower opcodes are InfiniBand's own, and are left to its dissector.
local FIRST_VENDOR_OPCODE = 0xc0

local IN_HEX = { type = true, flow_label = true, checksum = true, entropy = true }

local AFTER_BTH = {
  ACK = { "aeth" },
  SACK = { "seth", "cc_state" },
  NACK = { "neth" },
  PROBE = { "peth" },
  ENDPOINT_REQUEST = { "erth" },
  ENDPOINT_RESPONSE = { "eeth" },
}

local mrc = Proto("mrc", "Multipath Reliable Connection")
mrc.prefs.udp_ports = Pref.string("UDP ports", DEFAULT_PORTS, "Destination ports, with commas")
mrc.prefs.trim_dscps = Pref.string("Trim DSCPs", DEFAULT_TRIM_DSCPS, "Marks of a trimmed packet")

-- Fields

local fields = {
  segments = ProtoField.ipv6("mrc.srh.segments", "segments"),
  payload_len = ProtoField.uint16("mrc.payload.len", "payload length"),
  payload = ProtoField.bytes("mrc.payload.hex", "payload"),
  icrc = ProtoField.uint32("mrc.icrc.value", "iCRC", base.HEX),
  icrc_ok = ProtoField.bool("mrc.icrc_ok", "iCRC is good"),
  trimmed = ProtoField.bool("mrc.trimmed", "trimmed"),
}
local headers, places = {}, {}

local function declare(name, kind, first, width)
  local offset, last = math.floor(first / 8), math.ceil((first + width) / 8)
  local label, spare = name:match("%.(.*)"), 8 * last - first - width
  places[name] = { offset = offset, size = last - offset, skip = first % 8, width = width }
  if kind ~= "uint" and kind ~= "int" then
    return ProtoField[kind]("mrc." .. name, label)
  end
  local mask = width % 8 ~= 0 and bit.lshift(bit.lshift(1, width) - 1, spare) or nil
  local is_hex = width == 64 or CODES[name] or label:find("key$") or IN_HEX[label]
  local create = ProtoField[string.format("%s%d", kind, 8 * (last - offset))]
  return create("mrc." .. name, label, is_hex and base.HEX or base.DEC, CODES[name], mask)
end

for _, header in ipairs(HEADERS) do
  headers[header.name] = header
  fields[header.name] = ProtoField.none("mrc." .. header.name, header.name)
  for _, field in ipairs(header) do
    fields[field[1]] = declare(field[1], field[2], field[3], field[4])
  end
end
mrc.fields = fields

local bad_icrc = ProtoExpert.new("mrc.bad_icrc", "Bad iCRC",
  expert.group.CHECKSUM, expert.severity.ERROR)
local malformed = ProtoExpert.new("mrc.malformed", "Too short for its headers",
  expert.group.MALFORMED, expert.severity.ERROR)
mrc.experts = { bad_icrc, malformed }

-- The iCRC

local CRC_TABLE = {}
for byte = 0, 255 do
  local crc = byte
  for _ = 1, 8 do
    crc = bit.bxor(bit.rshift(crc, 1), crc % 2 == 1 and 0xedb88320 or 0)
  end
  CRC_TABLE[byte] = crc
end

-- The bits that may change in flight, and so read as ones, by byte of their header.
local VARIANT_BITS = {
  ipv4 = { [1] = 0xff, [8] = 0xff, [10] = 0xff, [11] = 0xff },
  ipv6 = { [0] = 0x0f, [1] = 0xff, [2] = 0xff, [3] = 0xff, [7] = 0xff },
  udp = { [6] = 0xff, [7] = 0xff },
  bth = { [4] = 0xff },
}

local function icrc_holds(packet, icrc)
  local start = packet.at[packet.ip]
  local lead_in = string.rep("\255", 8)
  local bytes, ones, crc = lead_in .. packet.tvb:raw(start, icrc - start), {}, -1
  for _, name in ipairs({ packet.ip, "udp", "bth" }) do
    for offset, bits in pairs(VARIANT_BITS[name]) do
      ones[#lead_in + 1 + packet.at[name] - start + offset] = bits
    end
  end
  for index = 1, #bytes do
    local byte = bit.bor(bytes:byte(index), ones[index] or 0)
    crc = bit.bxor(bit.rshift(crc, 8), CRC_TABLE[bit.band(bit.bxor(crc, byte), 0xff)])
  end
  return bit.bnot(crc) == packet.tvb(icrc, ICRC_SIZE):le_int()
end

-- Finding the headers

local found = {}
for _, name in ipairs({ "eth", "ip", "ipv6", "udp", "icmp", "icmpv6" }) do
  found[name] = Field.new(name)
end

-- Where Wireshark found each header of a protocol, outermost first.
local function offsets(protocol)
  local list = {}
  for _, item in ipairs({ found[protocol]() }) do
    list[#list + 1] = item.offset
  end
  return list
end

local function numbers(text)
  local set = {}
  for digits in text:gmatch("%d+") do
    set[tonumber(digits)] = true
  end
  return set
end

local function value(packet, name)
  local place, at = places[name], packet.at[name:match("[^.]*")]
  return at and packet.tvb(at + place.offset, place.size):bitfield(place.skip, place.width)
end

-- Notes the outer header, and any SRH, that lead straight to the inner header.
local function find_srv6(packet, inner)
  for _, outer in ipairs(offsets("ipv6")) do
    local srh = outer + headers.outer.size
    if srh == inner then
      packet.at.outer = outer
    elseif srh < inner and packet.tvb(outer + 6, 1):uint() == 43 then
      local size = 8 + 8 * packet.tvb(srh + 1, 1):uint()
      local routing_type = packet.tvb(srh + 2, 1):uint()
      local segments = packet.tvb(srh + 4, 1):uint() + 1
      if srh + size == inner then
        packet.at.outer, packet.at.srh, packet.segments = outer, srh, segments
        return routing_type == 4 and headers.srh.size + segments * SEGMENT_SIZE <= size
      end
    end
  end
  return true
end

-- The packet whose UDP header is at `udp`, or nil if it is not MRC.
local function find_envelope(tvb, udp)
  local packet = { tvb = tvb, at = { udp = udp, bth = udp + headers.udp.size } }
  for protocol, name in pairs({ ip = "ipv4", ipv6 = "ipv6" }) do
    for _, at in ipairs(offsets(protocol)) do
      if at + headers[name].size == udp then
        packet.ip, packet.at[name] = name, at
      end
    end
  end
  local headers_end = packet.at.bth + headers.bth.size
  if not packet.ip or headers_end > tvb:len() or not find_srv6(packet, packet.at[packet.ip]) then
    return nil
  end
  -- A length beyond the frame is a trimmed packet's stale one.
  packet.ip_end = packet.at.ipv4 and packet.at.ipv4 + value(packet, "ipv4.total_len")
    or udp + value(packet, "ipv6.payload_len")
  packet.stop = math.min(packet.ip_end, tvb:len())
  if packet.at.outer then
    local outer_end = packet.at.outer + headers.outer.size + value(packet, "outer.payload_len")
    packet.stop = math.min(packet.stop, outer_end)
  end
  local is_mrc = headers_end <= packet.stop
    and numbers(mrc.prefs.udp_ports)[value(packet, "udp.dport")]
    and value(packet, "bth.opcode") >= FIRST_VENDOR_OPCODE
  return is_mrc and packet or nil
end

-- Notes each whole header after the BTH. Returns where the last ends, or would.
local function find_transport(packet)
  local names = AFTER_BTH[packet.opcode] or {}
  if packet.is_write then
    names = value(packet, "bth.ts") == 1 and { "meth", "tseth", "reth" } or { "meth", "reth" }
    names[#names + 1] = packet.opcode:find("_IMM$") and "immdt" or nil
  end
  local at = packet.at.bth + headers.bth.size
  for _, name in ipairs(names) do
    packet.at[name] = at + headers[name].size <= packet.stop and at or nil
    at = at + headers[name].size
  end
  return at
end

-- Showing the headers

local function add_header(tree, packet, header)
  local at, tvb = packet.at[header.name], packet.tvb
  local branch = tree:add(fields[header.name], tvb(at, header.size))
  for _, field in ipairs(header) do
    local place = places[field[1]]
    local offset = at + place.offset
    if field[1] == "eth.type" then
      -- The EtherType after any VLAN tags.
      offset = (packet.at.outer or packet.at[packet.ip]) - place.size
    end
    branch:add(fields[field[1]], tvb(offset, place.size))
  end
  for index = 0, header.name == "srh" and packet.segments - 1 or -1 do
    branch:add(fields.segments, tvb(at + header.size + index * SEGMENT_SIZE, SEGMENT_SIZE))
  end
end

-- Adds the payload and the verdicts. Returns their text for the summary line.
local function add_ending(tree, packet, payload)
  local tvb, icrc = packet.tvb, packet.stop - ICRC_SIZE
  local dscp = value(packet, "outer.dscp") or value(packet, packet.ip .. ".dscp")
  local is_trimmed = numbers(mrc.prefs.trim_dscps)[dscp] or false
  -- A switch corrects the IP length, so only the UDP length tells that the iCRC was cut off.
  local has_icrc = packet.stop == packet.ip_end
    and icrc >= packet.at.bth + headers.bth.size
    and not (is_trimmed and value(packet, "udp.length") > packet.stop - packet.at.udp)
  local size = icrc - payload - (packet.is_write and value(packet, "bth.pad") or 0)
  local has_payload = has_icrc and size >= 0 and not is_trimmed
  local words = is_trimmed and " [trimmed]" or ""

  if has_payload and (packet.is_write or size > 0) then
    tree:add(fields.payload_len, size):set_generated()
    tree:add(fields.payload, tvb(payload, size))
    words = " len=" .. size
  end
  tree:add(fields.trimmed, is_trimmed):set_generated()
  if not has_icrc and tvb:len() < tvb:reported_len() then
    return words .. " [not captured whole]"
  end
  local is_good = has_icrc and icrc_holds(packet, icrc)
  if has_icrc then
    tree:add_le(fields.icrc, tvb(icrc, ICRC_SIZE))
  end
  tree:add(fields.icrc_ok, is_good):set_generated()
  if not has_payload and not is_trimmed then
    tree:add_proto_expert_info(malformed)
    words = words .. " [malformed]"
  elseif has_icrc and not is_good then
    tree:add_proto_expert_info(bad_icrc)
    words = words .. " [bad iCRC]"
  end
  return words
end

local function summary(packet)
  local qp, psn = value(packet, "bth.dqp"), value(packet, "bth.psn")
  local words = string.format("%s qp=%d psn=%d", packet.opcode, qp, psn)
  for _, name in ipairs({ "aeth.syndrome", "neth.nack_reason" }) do
    local code = value(packet, name)
    if code then
      words = words .. " " .. (CODES[name][code] or string.format("0x%02x", code))
    end
  end
  return words .. (value(packet, "bth.rtx") == 1 and " rtx" or "")
end

function mrc.dissector(tvb, pinfo, root)
  local udp = table.remove(offsets("udp"))
  -- An ICMP error only quotes a packet.
  local packet = udp and not found.icmp() and not found.icmpv6() and find_envelope(tvb, udp)
  if not packet then
    return 0
  end
  local opcode = value(packet, "bth.opcode")
  packet.opcode = CODES["bth.opcode"][opcode] or string.format("0x%02x", opcode)
  packet.is_write = packet.opcode:find("^WRITE_") ~= nil
  packet.at.eth = table.remove(offsets("eth"))
  local payload = find_transport(packet)

  local tree = root:add(mrc, tvb(packet.at.bth, packet.stop - packet.at.bth))
  local envelope = tree:add(tvb(0, packet.at.bth), "envelope")
  for _, header in ipairs(HEADERS) do
    local at = packet.at[header.name]
    if at then
      add_header(at < packet.at.bth and envelope or tree, packet, header)
    end
  end
  local words = summary(packet) .. add_ending(tree, packet, payload)
  tree:append_text(", " .. words)
  pinfo.cols.protocol:set("MRC")
  pinfo.cols.info:clear_fence()
  pinfo.cols.info:set(words)
  return tvb:len()
end

register_postdissector(mrc)

-- Keeping MRC's packets from the RoCE dissector, which would call them malformed

local guard = Proto("mrc_port", "Multipath Reliable Connection over UDP")
local udp_table, displaced = DissectorTable.get("udp.port"), {}

function guard.dissector(tvb, pinfo, root)
  local other = displaced[pinfo.match_uint]
  local opcode = tvb:len() > 0 and tvb(0, 1):uint() or 0
  if pinfo.match_uint == pinfo.dst_port and opcode >= FIRST_VENDOR_OPCODE then
    return tvb:len()
  end
  if not other then
    return 0
  end
  -- The other dissector has already reported a packet that makes it throw.
  local is_whole, size = pcall(other.call, other, tvb, pinfo, root)
  return is_whole and size or tvb:len()
end

function mrc.init()
  for port, other in pairs(displaced) do
    udp_table:remove(port, guard)
    if other then
      udp_table:add(port, other)
    end
  end
  displaced = {}
  for port in pairs(numbers(mrc.prefs.udp_ports)) do
    displaced[port] = udp_table:get_dissector(port) or false
    udp_table:add(port, guard)
  end
end
