"""Scores against labels, spot checks, simulated seeds. Nothing else reads labels."""
