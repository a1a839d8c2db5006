"""What every layer uses: findings, errors, file access and wording."""
