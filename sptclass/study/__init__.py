"""From cells to conditions: corrected class shares, and the tests between conditions."""
