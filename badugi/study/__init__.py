"""A strategy seen whole: ranges, charts, their pictures, and exports."""
