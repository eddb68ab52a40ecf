"""What happens between admitting a call and its end."""
