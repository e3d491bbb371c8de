// Angles, distances and the sun's place in the sky.

const EARTH_RADIUS_M = 6_371_000;
const RADIANS = Math.PI / 180;

export const sin = (degrees) => Math.sin(degrees * RADIANS);
export const cos = (degrees) => Math.cos(degrees * RADIANS);
const atan2 = (y, x) => Math.atan2(y, x) / RADIANS;

/** The same angle, from -180 to 180. */
export const signed = (degrees) => degrees - 360 * Math.round(degrees / 360);

/** By the haversine formula. */
export function distanceM(a, b) {
  const across = cos(a.latitude) * cos(b.latitude) * sin((b.longitude - a.longitude) / 2) ** 2;
  const haversine = sin((b.latitude - a.latitude) / 2) ** 2 + across;
  return 2 * EARTH_RADIUS_M * Math.asin(Math.sqrt(haversine));
}

/** The Astronomical Almanac's low-precision formulas. Azimuth is clockwise from north. */
export function sunAt(moment, { latitude, longitude }) {
  const days = (moment - Date.UTC(2000, 0, 1, 12)) / 86_400_000;
  const anomaly = 357.529 + 0.98560028 * days;
  const ecliptic = 280.459 + 0.98564736 * days + 1.915 * sin(anomaly) + 0.02 * sin(2 * anomaly);
  const obliquity = 23.439 - 3.6e-7 * days;
  const declination = Math.asin(sin(obliquity) * sin(ecliptic)) / RADIANS;
  const rightAscension = atan2(cos(obliquity) * sin(ecliptic), cos(ecliptic));
  const hourAngle = 280.46061837 + 360.98564736629 * days + longitude - rightAscension;
  const towardsMeridian = cos(declination) * cos(hourAngle);
  const up = sin(latitude) * sin(declination) + cos(latitude) * towardsMeridian;
  const north = cos(latitude) * sin(declination) - sin(latitude) * towardsMeridian;
  const east = -cos(declination) * sin(hourAngle);
  return { elevationDeg: atan2(up, Math.hypot(east, north)), azimuthDeg: atan2(east, north) };
}

/** Where the back camera points, from the angles of the W3C's DeviceOrientation event. */
export function cameraAim({ alpha, beta, gamma }) {
  const east = -cos(alpha) * sin(gamma) - sin(alpha) * sin(beta) * cos(gamma);
  const north = -sin(alpha) * sin(gamma) + cos(alpha) * sin(beta) * cos(gamma);
  const fromDownDeg = atan2(Math.hypot(east, north), cos(beta) * cos(gamma));
  return { fromDownDeg, headingDeg: atan2(east, north) };
}
