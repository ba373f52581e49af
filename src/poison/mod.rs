//! Judging whether text gives a model an order that its user would not want.
