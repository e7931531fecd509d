// Places the stations' chips and names on the map so that none covers another. Lengths are in pixels.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{width: number, height: number}} Size */
/** @typedef {Point & Size} Box Its point is its centre. */

/**
 * @typedef {object} Pin
 * @property {Point} position Where the station is.
 * @property {number | null} nameWidth Null if its name is not to be shown.
 */

/**
 * @typedef {object} Canvas
 * @property {Size} size That of the map.
 * @property {Size} chip
 * @property {number} nameHeight
 * @property {Box[]} reserved What the map's own controls cover.
 */

// A chip moves by up to this many steps of half its size. Any further, it would seem to be elsewhere.
const MAX_STEPS = 6;

/**
 * Gives each pin in view a `chip` and a `name`. Either is null where there is no room for it.
 * Earlier pins get the better places.
 * @template {Pin} Given
 * @param {Given[]} pins
 * @param {Canvas} canvas
 * @returns {{pin: Given, chip: Box | null, name: Box | null}[]}
 */
export function layOutPins(pins, canvas) {
  const taken = [...canvas.reserved];
  /** @param {Box[]} candidates */
  function takeFirstFree(candidates) {
    const free = candidates.find(
      (box) => isInside(box, canvas.size) && !taken.some((other) => overlaps(box, other)),
    );
    if (free) {
      taken.push(free);
    }
    return free ?? null;
  }

  const offsets = offsetsByDistance(canvas.chip);
  const inView = pins.filter((pin) => isInside({ ...pin.position, width: 0, height: 0 }, canvas.size));
  // All chips are placed before any name, because the figures matter more.
  const withChips = inView.map((pin) => {
    const { x, y } = pin.position;
    const candidates = offsets.map((offset) => ({ x: x + offset.x, y: y + offset.y, ...canvas.chip }));
    return { pin, chip: takeFirstFree(candidates) };
  });
  return withChips.map(({ pin, chip }) => {
    if (chip === null || pin.nameWidth === null) {
      return { pin, chip, name: null };
    }
    const nameSize = { width: pin.nameWidth, height: canvas.nameHeight };
    return { pin, chip, name: takeFirstFree(boxesBeside(chip, nameSize)) };
  });
}

/**
 * Tells whether two boxes cover each other. Boxes that only touch do not.
 * @param {Box} one
 * @param {Box} other
 */
export function overlaps(one, other) {
  const roundingError = 0.01;
  return (
    Math.abs(one.x - other.x) < (one.width + other.width) / 2 - roundingError &&
    Math.abs(one.y - other.y) < (one.height + other.height) / 2 - roundingError
  );
}

/**
 * @param {Box} box
 * @param {Size} size
 */
function isInside(box, size) {
  const fitsAcross = box.x >= box.width / 2 && box.x <= size.width - box.width / 2;
  const fitsDown = box.y >= box.height / 2 && box.y <= size.height - box.height / 2;
  return fitsAcross && fitsDown;
}

/**
 * Lists the moves that a chip may make, the shortest first.
 * @param {Size} chip
 */
function offsetsByDistance(chip) {
  const offsets = [];
  for (let across = -MAX_STEPS; across <= MAX_STEPS; across++) {
    for (let down = -MAX_STEPS; down <= MAX_STEPS; down++) {
      offsets.push({ x: (across * chip.width) / 2, y: (down * chip.height) / 2 });
    }
  }
  return offsets.sort((one, other) => Math.hypot(one.x, one.y) - Math.hypot(other.x, other.y));
}

/**
 * Lists the places for a name: below its chip, to the right, to the left and above.
 * @param {Box} chip
 * @param {Size} name
 */
function boxesBeside(chip, name) {
  const across = (chip.width + name.width) / 2;
  const down = (chip.height + name.height) / 2;
  return [
    { x: chip.x, y: chip.y + down, ...name },
    { x: chip.x + across, y: chip.y, ...name },
    { x: chip.x - across, y: chip.y, ...name },
    { x: chip.x, y: chip.y - down, ...name },
  ];
}
