"""Imports scenes and prefabs from Cocos Creator 2.x and 3.x."""
