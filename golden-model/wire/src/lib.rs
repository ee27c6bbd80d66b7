//! MRC 1.0 frames: headers, the iCRC and sequence arithmetic.
