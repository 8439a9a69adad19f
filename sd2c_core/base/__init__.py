"""What every other part uses: errors, progress, settings, arrays and safe writing."""
