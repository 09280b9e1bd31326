"""What every other folder needs: errors, paths, text, stored records and locks."""
